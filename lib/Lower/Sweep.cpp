#include "Common.h"
#include "Rounding.h"
#include "Variants.h"
#include "Windows.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// Takes `rows` steps at a time, asking for all their new rows before it computes any.
Block march(Windows &windows, const For &loop, const Expr &start, const schedule::Sweep &sweep,
            Substitution at, LoopIds &ids) {
  const std::string &name = loop.counter->name;
  Block block;
  Expr count =
      declareAs(name + "_count",
                convertExactly(minimum(sweep.length, subtract(loop.end, start)), intType()), block);
  Variable taken = makeVariable("taken", intType());
  auto after = [&](const Expr &steps) {
    at[taken] = steps;
    at[loop.counter] = add(start, steps);
    return at;
  };
  windows.fixAddresses(at, taken, block);
  append(block, windows.open(after(constant(0))));

  Variable counter = makeVariable(name + "_step", intType());
  Block step{repeat("row", sweep.unrolling, ids, [&](const Expr &row) {
    Block ahead;
    Expr held =
        declareAs(name + "_row", minimum(add(reference(counter), row), add(count, -1)), ahead);
    append(ahead, windows.loadAhead(after(held), row));
    return ahead;
  })};
  step.push_back(repeat("row", sweep.unrolling, ids, [&](const Expr &row) {
    Expr steps = add(reference(counter), row);
    return guard(less(steps, count),
                 windows.run(after(steps), row, makeVariable("lane", intType())));
  }));
  append(step, windows.slide());
  block.push_back(makeStmt(For{.id = ids.next(),
                               .counter = counter,
                               .begin = constant(0),
                               .end = count,
                               .step = sweep.unrolling,
                               .body = step,
                               .unrollHint = 1}));
  return block;
}

} // namespace

BuiltKernel buildKernel(const Band &axes, const schedule::Sweep &plan,
                        const VariantContext &context) {
  BuiltKernel kernel{!plan.marchAxis ? "vectors" : plan.width > 1 ? "aligned_window" : "window"};
  kernel.residentBlocks = plan.residentBlocks;
  schedule::Sweep sweep = plan;
  if (sweep.marchAxis)
    sweep.length = declareAs(loopOf(axes[*sweep.marchAxis]).counter->name + "_steps", plan.length,
                             kernel.onHost);
  Substitution at;
  std::vector<Expr> exists;
  for (auto [position, stmt] : llvm::enumerate(axes)) {
    const For &loop = loopOf(stmt);
    auto gridAxis = static_cast<unsigned>(axes.size() - 1 - position);
    int64_t threads = kernel.threads[gridAxis] = sweep.threads[position];
    Expr begin = gridAxis == 0 ? alignedBelow(loop.begin, sweep.width, sweep.phase) : loop.begin;
    Expr share = constant(gridAxis == 0 ? sweep.width : 1);
    if (position == sweep.marchAxis)
      share = sweep.length;
    Expr span = multiply(convert(share, longType()), threads);
    kernel.blocks[gridAxis] = simplify(divide(add(subtract(add(span, loop.end), begin), -1), span));

    Expr thread = multiply(convert(blockAlong(gridAxis), loop.counter->type), threads);
    if (threads > 1)
      thread = add(thread, threadAlong(gridAxis));
    std::string name = loop.counter->name + (position == sweep.marchAxis ? "_first" : "");
    at[loop.counter] = declareAs(name, simplify(add(begin, multiply(thread, share))), kernel.body);
    exists.push_back(less(at[loop.counter], loop.end));
  }

  const For &columns = loopOf(axes.back());
  const For *marching = sweep.marchAxis ? &loopOf(axes[*sweep.marchAxis]) : nullptr;
  analysis::Lanes lanes{columns.counter, sweep.width, Polynomial(sweep.phase),
                        marching ? marching->counter : nullptr,
                        analysis::varyingVariables({axes.front()})};
  Windows windows(roundSubtractedProducts(columns.body, context.schedule), lanes,
                  at[columns.counter], &columns, sweep.unrolling, context.ids);
  Block work;
  if (marching) {
    work = march(windows, *marching, at[marching->counter], sweep, at, context.ids);
  } else {
    work = windows.open(at);
    append(work, windows.loadAhead(at, constant(0)));
    append(work, windows.run(at, constant(0), makeVariable("lane", intType())));
  }
  append(kernel.body, guard(allOf(exists), work));
  return kernel;
}

} // namespace hmppc::lower
