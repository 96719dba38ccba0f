#include "Cooperation.h"

#include "Atomics.h"
#include "Common.h"
#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;
using Edge = schedule::Cooperation::Edge;

namespace {

/// `block` with the variables of `places` where it had the pointers that stood for them.
Block withVariables(const Block &block, const Substitution &places) {
  Substitution addresses;
  for (const auto &[pointer, place] : places)
    addresses[pointer] = addressOf(place);
  return rewriteExprs(substitute(block, addresses), [](const Expr &expr) {
    const auto *whole = expr->as<Index>();
    bool undoes = whole && whole->base->is<AddressOf>() && constantValue(whole->index) == 0;
    return undoes ? whole->base->as<AddressOf>()->place : expr;
  });
}

class CooperationBuilder {
public:
  CooperationBuilder(const Block &body, const std::vector<GridAxis> &axes,
                     const schedule::NestPlan &plan, const KernelContext &context)
      : body(body), axes(axes), plan(plan), context(context) {}

  Block build() {
    Block kernel;
    for (const Variable &pointer : analysis::perBlockVariables(body))
      shared[pointer] = declareShared(pointer->name, pointer->type->element, kernel);

    Block work;
    std::vector<std::pair<Variable, int64_t>> turns;
    std::vector<Expr> isFull;
    for (const GridAxis &axis : axes) {
      Expr block = convert(axis.block, longType());
      if (int64_t factor = axis.plan.unrolling.factor; factor > 1) {
        turns.emplace_back(makeVariable(axis.loop.counter->name + "_turn", intType()), factor);
        block = add(multiply(block, factor), reference(turns.back().first));
      }
      int64_t threads = axis.plan.threads;
      Expr rank = threads > 1 ? threadAlong(axis.number) : constant(0);
      Expr first = multiply(block, threads);
      positions.push_back({axis.plan.name, threads, rank, add(first, rank), block});
      work.push_back(
          declare(axis.origin, simplify(add(multiply(first, axis.loop.step), axis.loop.begin))));
      auto trips = constantTripCount(axis.loop);
      if (!trips || *trips % axis.span() != 0)
        isFull.push_back(isShortOfEnd(axis.loop, counterOf(axis, constant(threads - 1))));
    }
    Expr cooperates = allOf(isFull);
    if (!plan.cooperation->gates.empty()) {
      Variable agrees = makeVariable("together", boolType());
      work.push_back(declare(agrees, constant(0, boolType())));
      append(work, guard(cooperates, vote(declareShared("ways", intType(), kernel), agrees)));
      cooperates = reference(agrees);
    }
    append(work, guard(cooperates, together(), atEdge()));
    if (!turns.empty())
      work.push_back(makeStmt(Barrier{}));
    for (const auto &[turn, count] : llvm::reverse(turns))
      work = {countTo(turn, constant(count), work, context.ids)};
    append(kernel, work);
    return kernel;
  }

private:
  /// In 64 bits: it may be past the end.
  static Expr counterOf(const GridAxis &axis, const Expr &rank) {
    return simplify(
        add(reference(axis.origin), multiply(convert(rank, longType()), axis.loop.step)));
  }

  Block declareCounters(const std::vector<Expr> &ranks) const {
    Block counters;
    for (auto [axis, rank] : llvm::zip(axes, ranks))
      counters.push_back(declare(axis.loop.counter,
                                 convertExactly(counterOf(axis, rank), axis.loop.counter->type)));
    return counters;
  }

  /// The body for the iteration with these ranks. `own` declares what is not shared after all.
  Block iteration(const std::vector<Expr> &ranks, const Substitution &places, Block own,
                  bool cooperates) const {
    Block counters = declareCounters(ranks);
    append(own, withVariables(analysis::answerQueries(body, positions, cooperates), places));
    own = lowerAtomics(own, plan, context.pointsTo, Target::Cuda);
    own = applyInnerPlans(own, context.schedule, analysis::addressedVariables(own), context.ids);
    append(counters, rewriteStmts(own, [&](const Stmt &stmt) -> Block {
             if (!stmt->is<Mark>())
               return {stmt};
             return cooperates ? Block{makeStmt(Barrier{}, stmt->location)} : Block();
           }));
    return clone(counters, {}, context.ids);
  }

  std::vector<Expr> ownRanks() const {
    std::vector<Expr> ranks;
    for (const analysis::GridPosition &position : positions)
      ranks.push_back(position.rankInBlock);
    return ranks;
  }

  /// `ways` has two bits for each gate: some thread stays out, and some thread goes in.
  Block vote(const Expr &ways, const Variable &agrees) const {
    Expr own = constant(0);
    int64_t lowBits = 0;
    for (auto [number, gate] : llvm::enumerate(plan.cooperation->gates)) {
      int64_t bit = int64_t{1} << 2 * number;
      own = binary(BinaryOp::BitOr, own, select(gate, constant(2 * bit), constant(bit)));
      lowBits |= bit;
    }
    Block votes = guard(equal(threadNumber(axes), constant(0)), {assign(ways, constant(0))});
    votes.push_back(makeStmt(Barrier{}));
    append(votes, declareCounters(ownRanks()));
    votes.push_back(makeStmt(Primitive{Primitive::Op::AtomicOr, {addressOf(ways), own}}));
    votes.push_back(makeStmt(Barrier{}));
    Expr both = binary(BinaryOp::BitAnd, ways, binary(BinaryOp::ShiftRight, ways, constant(1)));
    votes.push_back(assign(reference(agrees),
                           equal(binary(BinaryOp::BitAnd, both, constant(lowBits)), constant(0))));
    return clone(analysis::answerQueries(votes, positions, true), {}, context.ids);
  }

  Block together() const { return iteration(ownRanks(), shared, {}, true); }

  Block atEdge() const {
    if (plan.cooperation->edge == Edge::Alike)
      return {};
    return plan.cooperation->edge == Edge::Apart ? apart() : inOneThread();
  }

  Expr isIteration(const std::vector<Expr> &ranks) const {
    std::vector<Expr> conditions;
    for (auto [axis, rank] : llvm::zip(axes, ranks))
      conditions.push_back(isShortOfEnd(axis.loop, counterOf(axis, rank)));
    return allOf(conditions);
  }

  Block apart() const {
    Block own;
    Substitution copies;
    for (const Variable &pointer : analysis::perBlockVariables(body)) {
      Variable copy = makeVariable(pointer->name + "_own", pointer->type->element);
      own.push_back(declare(copy));
      copies[pointer] = reference(copy);
    }
    return guard(isIteration(ownRanks()), iteration(ownRanks(), copies, own, false));
  }

  Block inOneThread() const {
    std::vector<Expr> ranks;
    for (const GridAxis &axis : axes)
      ranks.push_back(reference(makeVariable(axis.loop.counter->name + "_rank", intType())));
    Block loops = guard(isIteration(ranks), iteration(ranks, shared, {}, false));
    for (size_t depth = axes.size(); depth-- > 0;)
      loops = {countTo(referencedVariable(ranks[depth]), constant(axes[depth].plan.threads), loops,
                       context.ids)};
    return guard(equal(threadNumber(axes), constant(0)), loops);
  }

  const Block &body;
  const std::vector<GridAxis> &axes;
  const schedule::NestPlan &plan;
  const KernelContext &context;
  Substitution shared;
  std::vector<analysis::GridPosition> positions;
};

} // namespace

Block buildCooperatingBlock(const Block &body, const std::vector<GridAxis> &axes,
                            const schedule::NestPlan &plan, const KernelContext &context) {
  return CooperationBuilder(body, axes, plan, context).build();
}

} // namespace hmppc::lower
