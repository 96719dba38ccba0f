#include "Common.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Lower/Lower.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// A fixed number, so that a reduction gives the same bits on any number of threads.
constexpr int64_t reductionChunks = 256;

class CpuLowering {
public:
  explicit CpuLowering(const schedule::ScheduledCode &code)
      : schedule(code.schedule), addressed(analysis::addressedVariables(code.body)),
        ids(code.body) {}

  Block lower(const Block &block) {
    Block result;
    for (const Stmt &stmt : block) {
      const auto *declaration = stmt->as<Declare>();
      if (const schedule::NestPlan *plan = schedule.nestAt(stmt)) {
        Stmt loop = withBody(stmt, applyInnerPlans(loopOf(stmt).body, schedule, addressed, ids));
        append(result, plan->reductions.empty() ? thread(loop, *plan) : reduce(loop, *plan));
      } else if (declaration && !analysis::fitsThread(declaration->variable->type)) {
        result.push_back(relocation.relocate(declaration->variable));
        append(result, initialise(stmt, ids));
      } else {
        result.push_back(mapBlocks(stmt, [&](const Block &inner) { return lower(inner); }));
      }
    }
    return result;
  }

  Relocation relocation;

private:
  Block unrolled(const Stmt &loop, const schedule::NestPlan &plan) {
    const schedule::Unrolling &unrolling = plan.axes.front().unrolling;
    if (unrolling.factor == 1)
      return {loop};
    return transform::unroll(loop, unrolling.factor, unrolling.options, addressed, ids);
  }

  Block thread(const Stmt &stmt, const schedule::NestPlan &plan) {
    Stmt marked = changeLoop(stmt, [](For &loop) { loop.mode = LoopMode::Threaded; });
    return rewriteStmts(unrolled(marked, plan), [&](const Stmt &each) {
      bool needsCount = each->is<For>() && loopOf(each).mode != LoopMode::Serial &&
                        !isCountedSafely(loopOf(each));
      return Block{needsCount ? overIterationNumbers(each) : each};
    });
  }

  /// OpenMP works out trip counts in the counter's type, where they may overflow.
  static bool isCountedSafely(const For &loop) {
    return loop.counter->type->bits == 64 ||
           (loop.step == 1 && constantValue(loop.begin).value_or(-1) >= 0);
  }

  static Stmt overIterationNumbers(const Stmt &stmt) {
    return changeLoop(stmt, [](For &loop) {
      Variable number = makeVariable(loop.counter->name + "_number", longType());
      loop.body.insert(loop.body.begin(),
                       declare(loop.counter, counterAt(loop, reference(number))));
      loop.end = tripCount(loop);
      loop.begin = constant(0, longType());
      loop.step = 1;
      loop.counter = number;
    });
  }

  Block reduce(const Stmt &stmt, const schedule::NestPlan &plan) {
    const For &loop = loopOf(stmt);
    Block result;
    Expr trips = declareAs(loop.counter->name + "_trips", tripCount(loop), result);
    Expr length = declareAs("chunk_length", divideRoundingUp(trips, reductionChunks), result);
    Expr chunks = declareAs("chunks",
                            binary(BinaryOp::Divide, add(add(trips, length), -1),
                                   binary(BinaryOp::Max, length, constant(1))),
                            result);

    Variable chunk = makeVariable("chunk", longType());
    Block chunkBody;
    Expr first = declareAs("first", multiply(reference(chunk), length), chunkBody);
    Block work =
        unrolled(changeLoop(stmt,
                            [&](For &part) {
                              Expr next = add(first, length);
                              part.begin = counterAt(loop, first);
                              part.end = select(less(next, trips), counterAt(loop, next), loop.end);
                            }),
                 plan);
    std::vector<Expr> parts = privatiseReductions(plan.reductions, work, chunkBody);
    append(chunkBody, work);

    Variable done = makeVariable("chunk", longType());
    Block combine;
    for (auto [reduction, part] : llvm::zip(plan.reductions, parts)) {
      const Variable &total = reduction.variable;
      Variable all =
          makeVariable(total->name + "_parts", arrayOf(total->type, constant(reductionChunks)));
      result.push_back(declare(all));
      chunkBody.push_back(assign(index(reference(all), reference(chunk)), part));
      combine.push_back(
          accumulate(reduction, reference(total), index(reference(all), reference(done))));
    }
    Stmt threaded = countTo(chunk, chunks, chunkBody, ids, LoopMode::Threaded);
    result.push_back(makeStmt(loopOf(threaded), stmt->location));
    result.push_back(countTo(done, chunks, combine, ids));
    return result;
  }

  const schedule::Schedule &schedule;
  analysis::VariableSet addressed;
  LoopIds ids;
};

} // namespace

Block lowerForCpu(const schedule::ScheduledCode &code) {
  CpuLowering lowering(code);
  Block body = lowering.lower(code.body);
  return simplify(lowering.relocation.apply(body));
}

} // namespace hmppc::lower
