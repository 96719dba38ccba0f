#include "Common.h"
#include "Tiles.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::Operand;

namespace {

/// Of one instruction: a lane gives one depth of 4, for one row or column of 8.
constexpr int64_t matrixDepth = 4;
constexpr int64_t matrixSide = 8;

Stmt primitive(Primitive::Op op, std::vector<Expr> operands = {}, int64_t count = 0) {
  return makeStmt(Primitive{op, std::move(operands), count});
}

/// An operand's way: from memory straight to a ring of tiles in shared memory, which are laid out
/// as memory is, and from there to a fragment.
class Feed {
public:
  Feed(const TileFrame &frame, const Operand &operand, Block &declarations, Block &out)
      : frame(frame), operand(operand), side(frame.sideOf(operand)),
        copy(frame, operand, frame.plan.usesVectors ? operand.loads.front().width : 1, out) {
    const std::string &name = operand.standIn->name;
    const schedule::Tiles &plan = frame.plan;
    tile = declareShared(name + "_tile",
                         copy.runsAlongDepth
                             ? arrayOf(floatingType(64), {plan.stages, side.tile, plan.depth})
                             : arrayOf(floatingType(64), {plan.stages, plan.depth, side.tile}),
                         declarations);
    Expr warp = divide(frame.thread, frame.rows.lanes * frame.columns.lanes);
    Expr number = operand.isOfRow ? divide(warp, frame.columns.warps())
                                  : remainder(warp, frame.columns.warps());
    warpOffset = declareAs(
        name + "_warp",
        simplify(side.warps() > 1 ? multiply(number, side.registers * side.lanes) : constant(0)),
        out);
  }

  Stmt startCopy(const Expr &stage, const Expr &depth) const {
    return copy.forEachRun([&](const TileCopy::Cell &start, const Expr &) {
      Expr line = copy.runsAlongDepth ? start.offset : start.depth;
      Expr within = copy.runsAlongDepth ? start.depth : start.offset;
      Expr to = cell(tile, {stage, line, binary(BinaryOp::BitXor, within, swizzle(line))});
      Expr from = substitute(operand.loads.front().place, copy.counters(start, depth));
      return Block{
          primitive(Primitive::Op::StartCopy, {addressOf(to), addressOf(from)}, copy.width)};
    });
  }

  /// Declares the lane's values for one step, one for each 8 rows or columns of its warp.
  Expr readFragment(const Expr &stage, const Expr &depth, const Expr &step, Block &out) const {
    int64_t count = side.registers * side.lanes / matrixSide;
    Variable fragment =
        makeVariable(operand.standIn->name + "_fragment", arrayOf(floatingType(64), {count}));
    out.push_back(declare(fragment));
    out.push_back(repeat("part", count, frame.ids, [&](const Expr &part) {
      Expr laneOffset = divide(frame.lane, matrixDepth);
      Expr laneDepth = remainder(frame.lane, matrixDepth);
      Expr offset = add(add(warpOffset, multiply(part, matrixSide)), laneOffset);
      Expr own = add(multiply(step, matrixDepth), laneDepth);
      // The swizzle rests on the lane alone, and leaves the higher bits to be constant offsets.
      Expr place = cell(tile, {stage, offset, binary(BinaryOp::BitXor, own, swizzle(laneOffset))});
      if (!copy.runsAlongDepth) {
        Expr low = add(multiply(remainder(part, 2), matrixSide), laneOffset);
        Expr high = add(warpOffset, multiply(divide(part, 2), 2 * matrixSide));
        place =
            cell(tile, {stage, own, add(high, binary(BinaryOp::BitXor, low, swizzle(laneDepth)))});
      }
      Expr value = rewrite(operand.value, [&](const Expr &expr) {
        return sameExpr(expr, operand.loads.front().place) ? place : expr;
      });
      value =
          substitute(value, {{side.loop.counter, heldWithin(side.loop, add(side.origin, offset))},
                             {frame.contraction.depth.counter, add(depth, own)}});
      return Block{assign(index(reference(fragment), part), value)};
    }));
    return reference(fragment);
  }

private:
  /// Half a warp reads four cells of each of four lines, which this puts in different banks.
  Expr swizzle(const Expr &line) const {
    bool isShort = copy.runsAlongDepth && frame.plan.depth < 4 * matrixDepth;
    return multiply(isShort ? remainder(divide(line, 2), 2) : remainder(line, 4), matrixDepth);
  }

  const TileFrame &frame;
  const Operand &operand;
  const Side &side;
  TileCopy copy;
  Expr tile;
  Expr warpOffset;
};

Stmt multiplyFragments(const TileFrame &frame, const analysis::Product &product,
                       const std::vector<Expr> &fragments) {
  const Expr &sums = frame.results.begin()->second;
  return repeat("row", frame.rows.registers / 2, frame.ids, [&](const Expr &pair) {
    return Block{repeat("column", frame.columns.registers / 2, frame.ids, [&](const Expr &column) {
      Expr upper = multiply(pair, 2);
      Expr lower = add(upper, 1);
      Expr right = index(fragments[product.right], column);
      if (product.isSubtracted)
        right = makeExpr(right->type, Unary{UnaryOp::Negate, right});
      return Block{primitive(Primitive::Op::MultiplyMatrices,
                             {addressOf(cell(sums, {upper, multiply(column, 2)})),
                              addressOf(cell(sums, {lower, multiply(column, 2)})),
                              index(fragments[product.left], upper),
                              index(fragments[product.left], lower), right})};
    })};
  });
}

} // namespace

Block runOnMatrixUnits(const TileFrame &frame, Block &declarations) {
  const schedule::Tiles &plan = frame.plan;
  Block block;
  std::vector<Feed> feeds;
  for (const Operand &operand : frame.contraction.operands)
    feeds.emplace_back(frame, operand, declarations, block);
  auto startCopies = [&](const Expr &stage, const Expr &depth) {
    Block copies;
    for (const Feed &feed : feeds)
      copies.push_back(feed.startCopy(stage, depth));
    copies = guard(less(depth, frame.end), copies);
    copies.push_back(primitive(Primitive::Op::CommitCopies));
    return copies;
  };
  block.push_back(repeat("stage", plan.stages - 1, frame.ids, [&](const Expr &stage) {
    return startCopies(stage, add(frame.begin, multiply(stage, plan.depth)));
  }));

  const Variable &original = frame.contraction.depth.counter;
  Variable counter = makeVariable(original->name + "_tile", original->type);
  Variable stageVariable = makeVariable("stage", intType());
  Expr stage = reference(stageVariable);
  block.push_back(declare(stageVariable, constant(0)));
  Block body{primitive(Primitive::Op::AwaitCopies, {}, plan.stages - 2), makeStmt(Barrier{})};
  body.push_back(repeat("step", plan.depth / matrixDepth, frame.ids, [&](const Expr &step) {
    Block steps;
    std::vector<Expr> fragments;
    for (const Feed &feed : feeds)
      fragments.push_back(feed.readFragment(stage, reference(counter), step, steps));
    for (const analysis::Product &product : frame.contraction.products)
      steps.push_back(multiplyFragments(frame, product, fragments));
    // The units are busy by now, and the barrier has freed the stage before this one.
    Expr freed = select(equal(stage, constant(0)), constant(plan.stages - 1), add(stage, -1));
    append(steps,
           guard(equal(step, constant(0)),
                 startCopies(freed, add(reference(counter), (plan.stages - 1) * plan.depth))));
    return steps;
  }));
  body.push_back(
      assign(stage, select(equal(stage, constant(plan.stages - 1)), constant(0), add(stage, 1))));
  block.push_back(makeStmt(For{.id = frame.ids.next(),
                               .counter = counter,
                               .begin = frame.begin,
                               .end = frame.end,
                               .step = plan.depth,
                               .body = body,
                               .unrollHint = 1}));
  return block;
}

} // namespace hmppc::lower
