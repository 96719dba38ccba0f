#include "Repetition.h"

#include "Sizes.h"
#include "Variants.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

constexpr int64_t fewestSteps = 4;
/// Above this, a launch is small beside a nest, which then runs best in a kernel of its own.
constexpr int64_t mostWorkPerThread = 8;
constexpr int64_t leastWorkPerBlock = 256;
/// A block's own barrier is far cheaper than the grid's.
constexpr int64_t mostWorkForOneBlock = 2 * fullBlockThreads;

/// A longer serial loop gains more from a kernel of its own, where its pointers are `restrict`.
constexpr int64_t mostSerialWork = 64;
constexpr int64_t leastWorkForThreads = 16384;
/// Waking the threads so often costs about as much as starting them.
constexpr int64_t mostCheapRepeats = 64;

class StepFinder {
public:
  explicit StepFinder(const Schedule &schedule) : schedule(schedule) {}

  void visit(const Stmt &stmt) {
    if (schedule.nestAt(stmt)) {
      note(stmt);
      return;
    }
    if (stmt->is<For>() && !schedule.holdsNest(stmt)) {
      Expr work = typicalWork(stmt, around);
      isMeasured &= work != nullptr;
      if (work)
        serialWorks.push_back(work);
      return;
    }
    around.push_back(stmt);
    forEachBlock(stmt, [&](const Block &block) {
      for (const Stmt &inner : block)
        visit(inner);
    });
    around.pop_back();
  }

  std::vector<Expr> works;
  std::vector<Expr> serialWorks;
  bool isMeasured = true;

private:
  void note(const Stmt &nest) {
    Expr work = typicalWork(nest, around);
    isMeasured &= work != nullptr;
    auto isSame = [&](const Expr &known) { return sameExpr(known, work); };
    if (work && llvm::none_of(works, isSame))
      works.push_back(work);
  }

  const Schedule &schedule;
  Band around;
};

void planLoop(const Stmt &stmt, const analysis::Context &context, Draft &draft) {
  Block forwarded = transform::forwardIntegers({stmt}, context);
  StepFinder finder(draft.schedule);
  for (const Stmt &each : forwarded)
    finder.visit(each);
  const auto *loop = stmt->as<For>();
  Expr steps = loop ? typicalTrips(*loop, {}) : constant(fewestSteps);
  std::optional<FirstNest> firstNest = draft.schedule.firstNestIn(stmt);
  if (!firstNest || !finder.isMeasured || !steps || !leavesShapeOpen({stmt}) ||
      contains<Switch, Label, Goto, Return>({stmt}))
    return;

  const Card &card = draft.options.card;
  std::vector<Expr> conditions{atLeast(steps, fewestSteps)};
  Expr most;
  for (const Expr &work : finder.works) {
    conditions.push_back(atMost(work, card.threads() * mostWorkPerThread));
    most = most ? maximum(most, work) : work;
  }
  for (const Expr &work : finder.serialWorks)
    conditions.push_back(atMost(work, mostSerialWork));
  std::vector<Expr> fitsOneBlock;
  for (const Expr &work : finder.works)
    fitsOneBlock.push_back(atMost(work, mostWorkForOneBlock));
  if (!card.hasGridBarriers)
    conditions.push_back(conjunction(fitsOneBlock));
  Expr wanted = add(convert(divide(most, constant(leastWorkPerBlock, most->type)), longType()), 1);
  Persistence plan{
      stmt->location, *firstNest, conjunction(conditions),
      simplify(select(card.hasGridBarriers ? conjunction(fitsOneBlock) : constant(1),
                      constant(1, longType()), minimum(wanted, constant(card.multiprocessors))))};
  if (constantValue(plan.condition) == 0)
    return;
  std::string when = constantValue(plan.condition)
                         ? ""
                         : ", at calls where '" + ir::toString(plan.condition) + "'";
  draft.diagnostics.explain(stmt->location,
                            nameOf(draft.options.target) +
                                ": this loop runs as one kernel, with barriers between its nests" +
                                when + ": their launches would cost more than their work");
  draft.schedule.persistentLoops.push_back(plan);
}

/// A nest that runs again and again on little work is left to the calling thread.
void planThreads(const Stmt &stmt, Band &around, Draft &draft) {
  const NestPlan *plan = draft.schedule.nestAt(stmt);
  if (!plan) {
    around.push_back(stmt);
    forEachBlock(stmt, [&](const Block &block) {
      for (const Stmt &inner : block)
        planThreads(inner, around, draft);
    });
    around.pop_back();
    return;
  }
  Band repeating;
  llvm::copy_if(around, std::back_inserter(repeating), [](const Stmt &outer) {
    return outer->is<For>() && !analysis::mayTrap(tripCount(loopOf(outer)));
  });
  Expr work = typicalWork(stmt);
  if (repeating.empty() || !work || !leavesShapeOpen({stmt}))
    return;
  Expr isWorth = simplify(binary(BinaryOp::Or, atLeast(work, leastWorkForThreads),
                                 atMost(iterationsOf(repeating), mostCheapRepeats)));
  if (constantValue(isWorth) == 1)
    return;
  draft.schedule.nests[plan - draft.schedule.nests.data()].isWorthThreads = isWorth;
  draft.explain(stmt, "runs in one thread unless '" + ir::toString(isWorth) +
                          "': waking the threads so often would cost more than its work");
}

void planPersistence(const Block &body, const analysis::Context &context, Draft &draft) {
  context.map(body, [&](const Stmt &stmt, const analysis::Context &here) {
    if (draft.schedule.nestAt(stmt))
      return Block();
    size_t planned = draft.schedule.persistentLoops.size();
    if (stmt->is<For>() || stmt->is<While>())
      planLoop(stmt, here, draft);
    analysis::Context inside = stmt->is<For>() ? here.inside(loopOf(stmt)) : here;
    if (draft.schedule.persistentLoops.size() == planned)
      forEachBlock(stmt, [&](const Block &inner) { planPersistence(inner, inside, draft); });
    return Block();
  });
}

} // namespace

void planRepeatedNests(const Block &body, const analysis::Context &context, Draft &draft) {
  if (draft.isForGpu()) {
    planPersistence(body, context, draft);
    return;
  }
  Band around;
  for (const Stmt &stmt : body)
    planThreads(stmt, around, draft);
}

} // namespace hmppc::schedule
