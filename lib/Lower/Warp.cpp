#include "Warp.h"

#include "Common.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

Warp::Warp(BuiltKernel &kernel, const schedule::Card &card, LoopIds &ids)
    : threads(card.warpThreads), ids(ids) {
  lane = declareAs("lane", remainder(threadAlong(0), threads), kernel.body);
  inBlock = divide(threadAlong(0), threads);
  inGrid = declareAs("warp", add(multiply(blockAlong(0), kernel.threads[0] / threads), inBlock),
                     kernel.body);
}

Block Warp::forFirstLane(const Block &block) const {
  return guard(equal(lane, constant(0)), block);
}

Expr Warp::fromLane(const Expr &value, const Expr &source) const {
  Expr promoted = convert(value, add(value, value)->type);
  return makeExpr(promoted->type, Shuffle{promoted, binary(BinaryOp::BitXor, lane, source)});
}

Tuple Warp::fromLane(const Summaries &summaries, const Tuple &own, const Expr &source,
                     Block &out) const {
  Tuple values;
  for (const Expr &field : own)
    values.push_back(fromLane(field, source));
  return summaries.declareSummary("_other", out, values);
}

Stmt Warp::overLevels(llvm::function_ref<Block(const Expr &)> build) const {
  return repeat("level", llvm::Log2_64(threads), ids, [&](const Expr &level) {
    return build(binary(BinaryOp::ShiftLeft, constant(1), level));
  });
}

Expr Warp::scan(const Expr &sum, Block &out) const {
  Expr before = declareMutable("before", constant(0, sum->type), out);
  out.push_back(overLevels([&](const Expr &mask) {
    Block block;
    Expr other = declareAs("other", makeExpr(sum->type, Shuffle{sum, mask}), block);
    append(block, guard(binary(BinaryOp::BitAnd, lane, mask), {increase(before, other)}));
    block.push_back(increase(sum, other));
    return block;
  }));
  return before;
}

Expr Warp::scanBlock(const Expr &sum, Block &out) const {
  Expr ofWarps = declareShared("of_warps", arrayOf(sum->type, {warpsInFullBlock()}), out);
  Expr lanesBefore = scan(sum, out);
  append(out, forFirstLane({assign(index(ofWarps, inBlock), sum)}));
  append(out,
         {makeStmt(Barrier{}), assign(sum, simplify(select(standsForWarp(), index(ofWarps, lane),
                                                           constant(0, sum->type))))});
  Expr warpsBefore = scan(sum, out);
  return declareAs("threads_before", add(fromLane(warpsBefore, inBlock), lanesBefore), out);
}

Expr Warp::standsForWarp() const {
  return warpsInFullBlock() < threads ? less(lane, constant(warpsInFullBlock())) : constant(1);
}

Tuple Warp::gather(const Summaries &summaries, const Tuple &own, Block &out) const {
  Tuple ofWarps;
  for (const Variable &field : summaries.folded.summary.fields)
    ofWarps.push_back(
        declareShared(field->name + "_of_warps", arrayOf(field->type, {warpsInFullBlock()}), out));
  append(out, forFirstLane(assignAll(elementsAt(ofWarps, inBlock), own)));
  out.push_back(makeStmt(Barrier{}));
  Tuple whole = summaries.declareSummary("_whole", out);
  append(out, guard(standsForWarp(), assignAll(whole, elementsAt(ofWarps, lane))));
  return whole;
}

Block Warp::join(const Summaries &summaries, const Tuple &own, const Expr &end) const {
  if (own.empty())
    return {};
  Expr limit = end ? end : constant(threads);
  return {overLevels([&](const Expr &distance) {
    Block block;
    Expr source = add(lane, distance);
    Tuple other = fromLane(summaries, own, minimum(source, add(limit, -1)), block);
    append(block, guard(less(source, limit), summaries.join(own, other)));
    return block;
  })};
}

Tuple Warp::joinRange(const Summaries &summaries, const Tuple &arrays, const Expr &begin,
                      const Expr &end, Block &out) const {
  constexpr int64_t loadsInFlight = 8;
  Tuple own = summaries.declareSummary("_own", out);
  Expr each = declareAs("each", divideRoundingUp(subtract(end, begin), threads), out);
  Expr first = declareAs("first", add(begin, multiply(lane, each)), out);
  auto take = [&](const Expr &part) { return summaries.join(own, elementsAt(arrays, part)); };
  out.push_back(serially("part", first, minimum(add(first, each), end), ids, take, loadsInFlight));
  append(out, join(summaries, own));
  return own;
}

BuiltKernel kernelOfWarps(const std::string &role, const Expr &count, const schedule::Card &card) {
  const int64_t warpsInBlock = card.warpsTogether(4);
  return {
      role, {}, {warpsInBlock * card.warpThreads, 1, 1}, {divideRoundingUp(count, warpsInBlock)}};
}

Expr declareMutable(const std::string &name, const Expr &value, Block &out) {
  Variable variable = makeVariable(name, value->type);
  out.push_back(declare(variable, value));
  return reference(variable);
}

Stmt increase(const Expr &place, const Expr &amount) {
  return assign(place, add(place, amount));
}

Stmt serially(const std::string &name, const Expr &begin, const Expr &end, LoopIds &ids,
              llvm::function_ref<Block(const Expr &)> build, int64_t unrollHint) {
  Variable counter = makeVariable(name, end->type);
  return makeStmt(For{.id = ids.next(),
                      .counter = counter,
                      .begin = convert(begin, end->type),
                      .end = end,
                      .body = build(reference(counter)),
                      .unrollHint = unrollHint});
}

} // namespace hmppc::lower
