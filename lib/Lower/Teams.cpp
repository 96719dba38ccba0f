#include "Common.h"
#include "Variants.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::VariableSet;
using schedule::fullBlockThreads;
using Layout = schedule::Teams::Layout;

namespace {

/// Enough loads on their way, for each thread, to keep the memory busy.
constexpr int64_t iterationsInFlight = 8;
constexpr int64_t updatesInFlight = 4;

/// Every lane runs the statements that set scalars, the first lane runs those that store, and the
/// shared loops are dealt out. A barrier stands wherever lanes may meet in memory.
class TeamBuilder {
public:
  TeamBuilder(const Band &axes, const schedule::Teams &plan, const VariantContext &context)
      : axes(axes), plan(plan), pointsTo(context.pointsTo), ids(context.ids),
        warpThreads(context.schedule.card.warpThreads),
        warpTeamsInBlock(context.schedule.card.warpsTogether(8)),
        lanes(plan.layout == Layout::Warp ? warpThreads : fullBlockThreads / plan.columns),
        body(plan.layout == Layout::Whole ? Block{axes.front()} : loopOf(axes.back()).body),
        outer(freeVariables(body)) {}

  BuiltKernel run() {
    static constexpr const char *roles[] = {"warps", "blocks", "columns", "one_block"};
    kernel.role = roles[static_cast<size_t>(plan.layout)];
    if (plan.columns > 1)
      kernel.role += "_by_" + std::to_string(plan.columns);
    kernel.threads[0] =
        plan.layout == Layout::Warp ? warpThreads * warpTeamsInBlock : fullBlockThreads;
    // Left to itself, nvcc saves registers for a second block, and keeps fewer loads in flight.
    if (plan.layout == Layout::Columns)
      kernel.residentBlocks = 1;
    Block work;
    Expr exists = placeTeams(work);
    append(work, lower(body, false));
    append(kernel.body, guard(exists, work));
    return kernel;
  }

private:
  struct Step {
    MemoryUse use;
    bool isOfLeader;
  };

  /// Declares the counters in `work`, which is to run under the condition returned.
  Expr placeTeams(Block &work) {
    Expr thread = threadAlong(0);
    Expr team = convert(blockAlong(0), longType());
    Band numbered = plan.layout == Layout::Whole ? Band() : axes;
    Expr count = constant(1, longType());
    lane = declareAs("lane",
                     plan.layout == Layout::Warp ? remainder(thread, warpThreads)
                                                 : divide(thread, plan.columns),
                     kernel.body);
    if (plan.layout == Layout::Warp)
      team = declareAs("team", add(multiply(team, warpTeamsInBlock), divide(thread, warpThreads)),
                       kernel.body);
    Expr rest = team;
    for (const Stmt &stmt : llvm::reverse(numbered)) {
      const For &loop = loopOf(stmt);
      bool isColumn = plan.layout == Layout::Columns && stmt == numbered.back();
      Expr trips = isColumn ? divideRoundingUp(tripCount(loop), plan.columns) : tripCount(loop);
      Expr number = stmt == numbered.front() ? rest : remainder(rest, trips);
      rest = divide(rest, trips);
      count = multiply(count, numbered.size() > 1 ? maximum(trips, constant(0)) : trips);
      if (isColumn) {
        // The columns beyond the end repeat the last, to keep step at the barriers.
        column = declareAs("column", remainder(thread, plan.columns), work);
        number = declareAs(loop.counter->name + "_number",
                           add(multiply(number, plan.columns), column), work);
        isActive = less(number, tripCount(loop));
        number = minimum(number, add(tripCount(loop), -1));
        heldColumn = declareAs("held_column",
                               convertExactly(remainder(number, plan.columns), intType()), work);
      }
      work.push_back(declare(loop.counter, counterAt(loop, number)));
    }
    count = simplify(count);
    kernel.blocks[0] =
        plan.layout == Layout::Warp ? divideRoundingUp(count, warpTeamsInBlock) : count;
    return plan.layout == Layout::Warp ? less(team, count) : constant(1);
  }

  const schedule::SharedLoop *sharedLoop(const Stmt &stmt) const {
    auto found = llvm::find_if(plan.loops, [&](const schedule::SharedLoop &loop) {
      return stmt->is<For>() && loopOf(stmt).id == loop.loop;
    });
    return found == plan.loops.end() ? nullptr : &*found;
  }

  MemoryUse useOf(const Stmt &stmt) const {
    MemoryUse use{pointsTo.objectsRead({stmt}), pointsTo.objectsWritten({stmt})};
    for (VariableSet *objects : {&use.read, &use.written})
      std::erase_if(*objects,
                    [&](const Variable &object) { return !llvm::is_contained(outer, object); });
    return use;
  }

  Stmt barrier() const {
    return makeStmt(
        Barrier{plan.layout == Layout::Warp ? Barrier::Scope::Warp : Barrier::Scope::Block});
  }

  void order(const Step &next, Block &out) {
    auto meets = [&](const Step &earlier) {
      return !(earlier.isOfLeader && next.isOfLeader) && earlier.use.conflictsWith(next.use);
    };
    if (llvm::any_of(pending, meets)) {
      out.push_back(barrier());
      kernel.sharesStores = true;
      pending.clear();
    }
    pending.push_back(next);
  }

  Block lower(const Block &block, bool isRepeated) {
    Block out;
    for (const Stmt &stmt : block) {
      if (const schedule::SharedLoop *shared = sharedLoop(stmt)) {
        share(stmt, *shared, isRepeated, out);
      } else if (contains<For>({stmt})) {
        lowerControl(stmt, isRepeated, out);
      } else {
        MemoryUse use = useOf(stmt);
        order({use, !use.written.empty()}, out);
        append(out, use.written.empty() ? Block{stmt} : forLeader({stmt}));
      }
    }
    return out;
  }

  Block forLeader(const Block &block) const {
    return guard(simplify(allOf({equal(lane, constant(0)), isActive})), block);
  }

  void lowerControl(const Stmt &stmt, bool isRepeated, Block &out) {
    order({useOf(mapBlocks(stmt, [](const Block &) { return Block(); })), false}, out);
    std::vector<Step> before = pending;
    std::vector<Step> after = pending;
    out.push_back(mapBlocks(stmt, [&](const Block &inner) {
      pending = before;
      Block lowered = lower(inner, isRepeated || stmt->is<For>());
      if (stmt->is<For>())
        order({useOf(stmt), false}, lowered);
      llvm::append_range(after, pending);
      return lowered;
    }));
    pending = after;
  }

  void share(const Stmt &stmt, const schedule::SharedLoop &shared, bool isRepeated, Block &out) {
    For loop = loopOf(stmt);
    std::vector<Expr> parts = privatiseReductions(shared.reductions, loop.body, out);
    order({useOf(withBody(stmt, loop.body)), false}, out);

    // In 64 bits, the step past the end cannot overflow.
    Variable counter = makeVariable(loop.counter->name, longType());
    For dealt{.id = loop.id,
              .counter = counter,
              .begin = simplify(add(convert(loop.begin, longType()), multiply(lane, loop.step))),
              .end = convert(loop.end, longType()),
              .step = loop.step * lanes,
              .body = substitute(loop.body, {{loop.counter, convertExactly(reference(counter),
                                                                           loop.counter->type)}}),
              .unrollHint = iterationsInFlight};
    append(out, guard(isActive, withStoresLast(makeStmt(dealt, stmt->location))));
    for (auto [reduction, part] : llvm::zip(shared.reductions, parts)) {
      combine(reduction, part, out);
      Stmt update = accumulate(reduction, reference(reduction.variable), part);
      bool makesTruthValue = reduction.op == ReduceOp::And || reduction.op == ReduceOp::Or;
      append(out,
             lower(guard(makesTruthValue ? runsAtAll(loop) : constant(1), {update}), isRepeated));
    }
    if (isRepeated && !parts.empty() && plan.layout != Layout::Warp)
      out.push_back(barrier());
  }

  /// The GPU's compiler moves no load above a store to the same array, so a loop that updates one
  /// in place would wait for each load in turn. Its iterations are independent: several can load
  /// first.
  Block withStoresLast(const Stmt &stmt) const {
    const For &loop = loopOf(stmt);
    VariableSet varying = analysis::varyingVariables(loop.body);
    VariableSet stored;
    Block computing;
    Block storing;
    std::vector<Variable> held;
    for (const Stmt &each : loop.body) {
      MemoryUse use = useOf(each);
      const auto *store = each->as<Assign>();
      if (use.conflictsWith({{}, stored}) ||
          (!use.written.empty() &&
           (!store || !store->place->is<Index>() || !analysis::isNumber(store->place->type) ||
            analysis::mayTrap(addressOf(store->place)) ||
            analysis::mentionsAny(store->place, varying))))
        return {stmt};
      if (use.written.empty()) {
        computing.push_back(each);
        continue;
      }
      stored.merge(use.written);
      held.push_back(makeVariable("held", store->place->type));
      computing.push_back(assign(reference(held.back()), store->value, each->location));
      storing.push_back(assign(store->place, reference(held.back()), each->location));
    }
    if (!MemoryUse{useOf(stmt).read, {}}.conflictsWith({{}, stored}))
      return {stmt};

    Block body;
    Substitution arrays;
    for (const Variable &value : held) {
      Variable array = makeVariable(value->name, arrayOf(value->type, {updatesInFlight}));
      body.push_back(declare(array));
      arrays[value] = reference(array);
    }
    for (const Block *phase : {&computing, &storing})
      body.push_back(repeat("copy", updatesInFlight, ids, [&](const Expr &copy) {
        Substitution at{{loop.counter, add(reference(loop.counter), multiply(copy, loop.step))}};
        for (const auto &[value, array] : arrays)
          at[value] = index(array, copy);
        return clone(*phase, at, ids);
      }));
    Block block;
    Expr whole =
        multiply(divide(maximum(tripCount(loop), constant(0)), updatesInFlight), updatesInFlight);
    Expr rest = declareAs(loop.counter->name + "_rest", counterAt(loop, whole), block);
    block.push_back(makeStmt(For{.id = ids.next(),
                                 .counter = loop.counter,
                                 .begin = loop.begin,
                                 .end = rest,
                                 .step = loop.step * updatesInFlight,
                                 .body = body,
                                 .unrollHint = 1},
                             stmt->location));
    append(block, clone({changeLoop(stmt,
                                    [&](For &tail) {
                                      tail.begin = rest;
                                      tail.unrollHint = 1;
                                    })},
                        {}, ids));
    return block;
  }

  Stmt combineInWarp(const Reduction &reduction, const Expr &part) const {
    return repeat("level", llvm::Log2_64(warpThreads / plan.columns), ids, [&](const Expr &level) {
      Expr value = convert(part, add(part, part)->type);
      Expr mask = binary(BinaryOp::ShiftRight, constant(warpThreads / 2), level);
      // Within `&&` or `||`, only some lanes would come to the shuffle.
      Block block;
      Expr other = declareAs("other", makeExpr(value->type, Shuffle{value, mask}), block);
      block.push_back(accumulate(reduction, part, other));
      return block;
    });
  }

  /// Leaves in each lane's `part` the same total, combined in a fixed order.
  void combine(const Reduction &reduction, const Expr &part, Block &out) {
    out.push_back(combineInWarp(reduction, part));
    if (plan.layout == Layout::Warp)
      return;
    const int64_t warps = fullBlockThreads / warpThreads;
    int64_t lanesInWarp = warpThreads / plan.columns;
    Expr parts = declareShared(reduction.variable->name + "_parts",
                               arrayOf(part->type, {warps, plan.columns}), kernel.body);
    Expr inWarp = remainder(lane, lanesInWarp);
    append(out, guard(simplify(equal(inWarp, constant(0))),
                      {assign(cell(parts, {divide(lane, lanesInWarp), column}), part)}));
    append(out,
           {barrier(), assign(part, analysis::identityOf(reduction.op, reduction.variable->type))});
    out.push_back(
        repeat("round", llvm::divideCeilSigned(warps, lanesInWarp), ids, [&](const Expr &round) {
          Expr warp = add(multiply(round, lanesInWarp), inWarp);
          return guard(warps < lanesInWarp ? less(warp, constant(warps)) : constant(1),
                       {accumulate(reduction, part, cell(parts, {warp, heldColumn}))});
        }));
    out.push_back(combineInWarp(reduction, part));
  }

  const Band &axes;
  const schedule::Teams &plan;
  const analysis::PointsTo &pointsTo;
  LoopIds &ids;
  int64_t warpThreads;
  int64_t warpTeamsInBlock;
  int64_t lanes;
  Block body;
  std::vector<Variable> outer;
  BuiltKernel kernel;
  Expr lane;
  Expr column = constant(0);
  Expr heldColumn = constant(0); ///< Whose totals this column takes.
  Expr isActive = constant(1);
  std::vector<Step> pending; ///< Since the last barrier.
};

} // namespace

BuiltKernel buildKernel(const Band &axes, const schedule::Teams &teams,
                        const VariantContext &context) {
  return TeamBuilder(axes, teams, context).run();
}

} // namespace hmppc::lower
