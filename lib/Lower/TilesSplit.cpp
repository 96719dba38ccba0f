#include "Common.h"
#include "Variants.h"
#include "hmppc/Analysis/Contraction.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

namespace hmppc::lower {

using namespace ir;

namespace {

constexpr int64_t finishingRows = 4;
/// Rows of partial results start at multiples of this, whatever the width of the vectors.
constexpr int64_t rowMultiple = 4;

class Splitter {
public:
  Splitter(const Band &axes, const schedule::Tiles &plan, const VariantContext &context)
      : contraction(*analysis::findContraction(axes, plan.rows.axis, plan.columns.axis,
                                               context.schedule.mayReorderTerms)),
        total(contraction.carried.front()), plan(plan), context(context),
        partials(makeVariable(total->name + "_parts", pointerTo(total->type))) {}

  SplitKernels run() {
    Block onHost;
    const std::string &name = contraction.depth.counter->name;
    parts = declareAs(name + "_parts", plan.parts, onHost);
    Expr copies = divide(divide(tripCount(contraction.depth), parts), plan.depth);
    length = declareAs(name + "_length", simplify(multiply(copies, plan.depth)), onHost);
    pitch =
        declareAs("pitch",
                  simplify(multiply(divideRoundingUp(tripCount(contraction.columns), rowMultiple),
                                    rowMultiple)),
                  onHost);
    onHost.push_back(
        declareScratch(partials, multiply(multiply(parts, tripCount(contraction.rows)), pitch)));

    SplitKernels kernels{partials, sumParts(), finish()};
    kernels.parts.role = "split_" + kernels.parts.role;
    kernels.parts.onHost = onHost;
    return kernels;
  }

private:
  Expr partialOf(const Expr &part) const {
    auto number = [](const For &loop) {
      return subtract(convert(reference(loop.counter), longType()), loop.begin);
    };
    Expr row = add(multiply(part, tripCount(contraction.rows)), number(contraction.rows));
    return simplify(
        index(reference(partials), add(multiply(row, pitch), number(contraction.columns))));
  }

  /// The parts are a batch of contractions of their own. The last takes what is left over.
  BuiltKernel sumParts() const {
    Variable counter = makeVariable("part", longType());
    Expr part = reference(counter);
    For depth = contraction.depth;
    depth.begin = counterAt(contraction.depth, multiply(part, length));
    depth.end = select(less(add(part, 1), parts),
                       counterAt(contraction.depth, multiply(add(part, 1), length)), depth.end);
    Block body{declare(total, analysis::identityOf(ReduceOp::Add, total->type)), makeStmt(depth),
               assign(partialOf(part), reference(total))};
    Stmt batch =
        countTo(counter, parts,
                {nestAround({makeStmt(contraction.rows), makeStmt(contraction.columns)}, body)},
                context.ids);
    schedule::Tiles tiles = plan;
    tiles.rows.axis = 1;
    tiles.columns.axis = 2;
    return buildKernel(bandFrom(batch), tiles, context);
  }

  BuiltKernel finish() const {
    BuiltKernel kernel{"finish", {}, {context.schedule.card.warpThreads, finishingRows, 1}};
    std::vector<Expr> exists;
    for (auto [loop, axis] :
         {std::pair(&contraction.rows, 1U), std::pair(&contraction.columns, 0U)}) {
      Expr first = placeTile(*loop, kernel.threads[axis], axis, kernel);
      kernel.body.push_back(declare(loop->counter, add(first, threadAlong(axis))));
      exists.push_back(less(reference(loop->counter), loop->end));
    }
    Variable part = makeVariable("part", longType());
    Block work = contraction.prologue;
    work.push_back(
        countTo(part, parts,
                {accumulate({ReduceOp::Add, total}, reference(total), partialOf(reference(part)))},
                context.ids));
    append(work, contraction.epilogue);
    append(kernel.body, guard(allOf(exists), work));
    return kernel;
  }

  analysis::Contraction contraction;
  Variable total;
  const schedule::Tiles &plan;
  const VariantContext &context;
  Variable partials;
  Expr parts;
  Expr length;
  Expr pitch;
};

} // namespace

SplitKernels buildSplitKernels(const Band &axes, const schedule::Tiles &tiles,
                               const VariantContext &context) {
  return Splitter(axes, tiles, context).run();
}

} // namespace hmppc::lower
