#include "Fill.h"

#include "Common.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

namespace hmppc::lower {

using namespace ir;

namespace {

Block betweenBarriers(Block work) {
  work.insert(work.begin(), makeStmt(Barrier{}));
  work.push_back(makeStmt(Barrier{}));
  return work;
}

} // namespace

Block Filler::copies(const std::vector<Window> &windows) const {
  Block result;
  std::vector<Expr> fit;
  Block whole;
  Block clipped;
  for (const Window &window : windows) {
    BufferBounds buffer = context.boundsOf(window.array);
    Expr corner = declareAs(window.array->name + "_corner", window.corner(), result);
    fit.push_back(window.liesWithin(corner, buffer));
    whole.push_back(window.copyLoop(corner, thread, threads, nullptr, context.ids));
    clipped.push_back(window.copyLoop(corner, thread, threads, &buffer, context.ids));
  }
  // With no branch between them, all the loads can be in flight at once.
  append(result, guard(allOf(fit), whole, clipped));
  return result;
}

Block Filler::fill(const std::vector<Window> &windows) const {
  return windows.empty() ? Block() : betweenBarriers(copies(windows));
}

/// Past the loop's end the batch is empty, so that each iteration can count on the same number.
Block Filler::startBatch(const For &loop, const Expr &counter, const Expr &stage,
                         std::vector<Window> windows) const {
  for (Window &window : windows)
    window.stage = stage;
  Block started = clone(copies(windows),
                        {{loop.counter, convertExactly(counter, loop.counter->type)}}, context.ids);
  Block batch = guard(isShortOfEnd(loop, counter), started);
  batch.push_back(makeStmt(Primitive{Primitive::Op::CommitCopies}));
  return batch;
}

Block Filler::prime(const For &loop, int64_t stages, const std::vector<Window> &windows) const {
  Variable stage = makeVariable("stage", intType());
  Expr counter = add(convert(loop.begin, longType()), multiply(reference(stage), loop.step));
  Block batch = startBatch(loop, counter, reference(stage), windows);
  return betweenBarriers({countTo(stage, constant(stages - 1), batch, context.ids)});
}

Block Filler::advance(const For &loop, int64_t stages, const std::vector<Window> &windows) const {
  Block work;
  // The stage that the last iteration read is free, once all threads are past the barrier.
  Expr freed = declareAs("freed", remainder(add(windows.front().stage, stages - 1), stages), work);
  Expr ahead = add(convert(reference(loop.counter), longType()), (stages - 1) * loop.step);
  append(work, startBatch(loop, ahead, freed, windows));
  work.push_back(makeStmt(Primitive{Primitive::Op::AwaitCopies, {}, stages - 1}));
  return betweenBarriers(work);
}

Expr stageOf(const For &loop, int64_t stages) {
  return simplify(convertExactly(remainder(iterationNumber(loop), stages), intType()));
}

} // namespace hmppc::lower
