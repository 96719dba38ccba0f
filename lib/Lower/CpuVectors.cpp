#include "Common.h"
#include "CpuVariants.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// Enough for several vectors on their way through the adder.
constexpr int64_t reductionLanes = 16;
constexpr int64_t fewestStrips = 8;
constexpr int64_t shortestStrip = 32;

/// Moves a strip of a parallel loop inside the loops of its body.
///
///     for j { s = 0; for i  s += a[i][j]; }   =>   for j  s[j] = 0;  for i  for j  s[j] +=
///     a[i][j];
class StripSinker {
public:
  StripSinker(const For &loop, Expr first, Expr count, int64_t longest, LoopIds &ids)
      : loop(loop), first(std::move(first)), count(std::move(count)), longest(longest), ids(ids),
        perIteration(analysis::changingVariables(loop.body)) {
    perIteration.insert(loop.counter);
  }

  Block sink(const Block &block) {
    Block result;
    Block run;
    for (auto [position, stmt] : llvm::enumerate(block)) {
      const auto *declaration = stmt->as<Declare>();
      if (declaration)
        perIteration.insert(declaration->variable);
      if (declaration && outlastsRun(block, position)) {
        const Variable &variable = declaration->variable;
        Variable array = makeVariable(variable->name, arrayOf(variable->type, constant(longest)));
        result.push_back(declare(array));
        expanded[variable] = reference(array);
        append(run, assigningInstead({stmt}, {variable}));
      } else if (isShared(stmt)) {
        append(result, overStrip(std::exchange(run, {})));
        result.push_back(mapBlocks(stmt, [&](const Block &inner) { return sink(inner); }));
      } else {
        run.push_back(stmt);
      }
    }
    append(result, overStrip(run));
    return result;
  }

private:
  bool isShared(const Stmt &stmt) const {
    bool isUniform = (stmt->is<For>() || stmt->is<If>()) && contains<For>({stmt});
    forEachOperand(stmt, [&](const Expr &operand) {
      isUniform &= !analysis::mayTrap(operand) && !analysis::mentionsAny(operand, perIteration);
    });
    return isUniform;
  }

  static bool outlastsRun(const Block &block, size_t position) {
    auto loop = std::find_if(block.begin() + position, block.end(),
                             [](const Stmt &stmt) { return contains<For>({stmt}); });
    return mentions(Block(loop, block.end()), block[position]->as<Declare>()->variable);
  }

  Block overStrip(const Block &run) const {
    Variable place = makeVariable(loop.counter->name + "_in", longType());
    Substitution at{
        {loop.counter, convertExactly(add(first, reference(place)), loop.counter->type)}};
    for (const auto &[variable, array] : expanded)
      at[variable] = index(array, reference(place));
    analysis::VariableSet assigned = analysis::assignedVariables(run);
    auto isOuterScalar = [&](const Variable &used) {
      return assigned.contains(used) && !expanded.contains(used);
    };
    bool isVector =
        !contains<For, While, Switch>(run) && llvm::none_of(freeVariables(run), isOuterScalar);
    return {countTo(place, count, substitute(run, at), ids,
                    isVector ? LoopMode::Vector : LoopMode::Serial)};
  }

  const For &loop;
  Expr first;
  Expr count;
  int64_t longest;
  LoopIds &ids;
  analysis::VariableSet perIteration;
  Substitution expanded;
};

} // namespace

Block lowerForCpu(const Band &axes, const schedule::Strips &strips, const VariantContext &context) {
  const For &loop = loopOf(axes.front());
  const std::string &name = loop.counter->name;
  Block out;
  Expr even =
      multiply(divideRoundingUp(tripCount(loop), fewestStrips * shortestStrip), shortestStrip);
  Expr length = declareAs(
      name + "_length",
      simplify(maximum(minimum(even, constant(strips.length)), constant(shortestStrip))), out);
  Variable strip = makeVariable(name + "_strip", longType());
  Block body;
  Expr first =
      declareAs(name + "_first", add(loop.begin, multiply(reference(strip), length)), body);
  Expr count = declareAs(name + "_count", minimum(length, subtract(loop.end, first)), body);
  append(body, StripSinker(loop, first, count, strips.length, context.ids).sink(loop.body));
  Expr stripCount = divideRoundingUp(tripCount(loop), length);
  Stmt threaded = countTo(strip, stripCount, body, context.ids, LoopMode::Threaded);
  out.push_back(makeStmt(loopOf(threaded), axes.front()->location));
  return clone(out, {}, context.ids);
}

Block reduceInLanes(const Stmt &stmt, const std::vector<Reduction> &reductions, LoopIds &ids) {
  const For &loop = loopOf(stmt);
  Block out;
  Expr groups =
      declareAs(loop.counter->name + "_groups",
                simplify(maximum(divide(tripCount(loop), reductionLanes), constant(0))), out);
  Block together;
  std::vector<Expr> parts;
  auto overLanes = [&](LoopMode mode, llvm::function_ref<Block(const Expr &)> build) {
    Variable lane = makeVariable("lane", intType());
    return countTo(lane, constant(reductionLanes), build(reference(lane)), ids, mode);
  };
  for (const Reduction &reduction : reductions) {
    Variable lanes = makeVariable(reduction.variable->name + "_lanes",
                                  arrayOf(reduction.variable->type, constant(reductionLanes)));
    parts.push_back(reference(lanes));
    together.push_back(declare(lanes));
    together.push_back(overLanes(LoopMode::Serial, [&](const Expr &lane) {
      return Block{assign(index(parts.back(), lane),
                          analysis::identityOf(reduction.op, reduction.variable->type))};
    }));
  }
  Variable group = makeVariable(loop.counter->name + "_group", longType());
  Stmt lanes = overLanes(LoopMode::Vector, [&](const Expr &lane) {
    Substitution at{
        {loop.counter, counterAt(loop, add(multiply(reference(group), reductionLanes), lane))}};
    for (auto [reduction, part] : llvm::zip(reductions, parts))
      at[reduction.variable] = index(part, lane);
    return clone(loop.body, at, ids);
  });
  together.push_back(countTo(group, groups, {lanes}, ids));
  for (auto [reduction, part] : llvm::zip(reductions, parts))
    together.push_back(overLanes(LoopMode::Serial, [&](const Expr &lane) {
      return Block{accumulate(reduction, reference(reduction.variable), index(part, lane))};
    }));
  append(out, guard(simplify(less(constant(0), groups)), together));
  out.push_back(changeLoop(
      stmt, [&](For &rest) { rest.begin = counterAt(loop, multiply(groups, reductionLanes)); }));
  return out;
}

} // namespace hmppc::lower
