#include "Atomics.h"
#include "Common.h"
#include "CpuVariants.h"
#include "Summaries.h"
#include "hmppc/Analysis/Rows.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Lower/Lower.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// gcc makes no vectors of a loop whose subscripts narrow its counter.
Block withWideSubscripts(const Block &block) {
  return rewriteExprs(block, [](const Expr &expr) {
    const auto *access = expr->as<Index>();
    if (!access)
      return expr;
    bool narrows = false;
    walk(access->index, [&](const Expr &part) {
      const auto *conversion = part->as<Convert>();
      narrows |= conversion && conversion->keepsValue &&
                 conversion->operand->type->bits > part->type->bits;
    });
    return narrows ? index(access->base, Polynomial::of(access->index).toExpr(longType()),
                           expr->location)
                   : expr;
  });
}

Block withSparseRowsMarked(const Block &block) {
  return rewriteStmts(block, [](const Stmt &stmt) -> Block {
    const auto *loop = stmt->as<For>();
    if (!loop || loop->mode != LoopMode::Threaded || !analysis::holdsSparseRows(*loop))
      return {stmt};
    return {changeLoop(stmt, [](For &rows) { rows.isUneven = true; })};
  });
}

class CpuLowering {
public:
  CpuLowering(const Function &codelet, const schedule::ScheduledCode &code)
      : schedule(code.schedule), pointsTo(codelet),
        addressed(analysis::addressedVariables(code.body)), ids(code.body) {}

  Block lower(const Block &block) {
    Block result;
    for (const Stmt &stmt : block) {
      const auto *declaration = stmt->as<Declare>();
      if (const schedule::NestPlan *plan = schedule.nestAt(stmt)) {
        append(result, lowerNest(withAtomicsLowered(stmt, *plan), *plan));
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
  /// Segments lower their own, once they have made them private.
  Stmt withAtomicsLowered(const Stmt &stmt, const schedule::NestPlan &plan) const {
    if (!plan.variants.empty() &&
        std::holds_alternative<schedule::Segments>(plan.variants.back().shape))
      return stmt;
    return withBody(stmt, lowerAtomics(loopOf(stmt).body, plan, pointsTo, Target::Cpu));
  }

  Block lowerNest(const Stmt &stmt, const schedule::NestPlan &plan) {
    Stmt loop = withBody(stmt, applyInnerPlans(loopOf(stmt).body, schedule, addressed, ids));
    Block threaded = plan.reductions.empty() ? thread(loop, plan) : reduce(loop, plan);
    Block alone;
    Band axes = bandFrom(stmt);
    axes.resize(plan.axes.size());
    for (const schedule::Variant &variant : llvm::reverse(plan.variants)) {
      VariantContext context{schedule, pointsTo, ids};
      Block own;
      auto build = [&](const auto &shape) {
        if constexpr (requires { lowerForCpu(axes, shape, context); })
          own = lowerForCpu(axes, shape, context);
      };
      std::visit(build, variant.shape);
      threaded = guard(variant.condition(), own, threaded);
      if (std::holds_alternative<schedule::Strips>(variant.shape))
        alone = withoutThreads(own);
    }
    if (!plan.isWorthThreads)
      return threaded;
    return guard(plan.isWorthThreads, threaded,
                 clone(alone.empty() ? inLanes(loop) : alone, {}, ids));
  }

  static Block withoutThreads(const Block &block) {
    return rewriteStmts(block, [](const Stmt &stmt) -> Block {
      if (!stmt->is<For>() || loopOf(stmt).mode != LoopMode::Threaded)
        return {stmt};
      return {changeLoop(stmt, [](For &loop) { loop.mode = LoopMode::Serial; })};
    });
  }

  /// For the nest's own loop, where one thread runs many of its iterations.
  Block inLanes(const Stmt &loop) {
    const schedule::InnerPlan *plan = schedule.innerPlanOf(loop);
    return plan ? reduceInLanes(loop, plan->reductions, ids) : Block{loop};
  }

  Block unrolled(const Stmt &loop, const schedule::NestPlan &plan) {
    const schedule::Unrolling &unrolling = plan.axes.front().unrolling;
    if (unrolling.factor == 1)
      return inLanes(loop);
    return transform::unroll(loop, unrolling.factor, unrolling.options, addressed, ids);
  }

  Block thread(const Stmt &stmt, const schedule::NestPlan &plan) {
    Stmt marked = changeLoop(stmt, [](For &loop) { loop.mode = LoopMode::Threaded; });
    return rewriteStmts(unrolled(marked, plan), [&](const Stmt &each) {
      bool needsCount = each->is<For>() && loopOf(each).mode != LoopMode::Serial &&
                        !isCountedSafely(loopOf(each));
      return Block{needsCount ? withWideCounter(each) : each};
    });
  }

  /// OpenMP works out trip counts in the counter's type, where they may overflow.
  static bool isCountedSafely(const For &loop) {
    return loop.counter->type->bits == 64 ||
           (loop.step == 1 && constantValue(loop.begin).value_or(-1) >= 0);
  }

  Block reduce(const Stmt &stmt, const schedule::NestPlan &plan) {
    Block result;
    Chunks chunks(stmt, ids, result);
    std::vector<Expr> arrays;
    for (const Reduction &reduction : plan.reductions)
      arrays.push_back(Chunks::declareArray(reduction.variable->name + "_parts",
                                            reduction.variable->type, result));
    result.push_back(chunks.onThreads([&](const Expr &chunk, const Stmt &own) {
      Block block;
      Block work = unrolled(own, plan);
      std::vector<Expr> parts = privatiseReductions(plan.reductions, work, block);
      append(block, work);
      append(block, assignAll(elementsAt(arrays, chunk), parts));
      return block;
    }));
    result.push_back(chunks.inOrder([&](const Expr &chunk) {
      Block block;
      for (auto [reduction, parts] : llvm::zip(plan.reductions, arrays))
        block.push_back(accumulate(reduction, reference(reduction.variable), index(parts, chunk)));
      return block;
    }));
    return result;
  }

  const schedule::Schedule &schedule;
  analysis::PointsTo pointsTo;
  analysis::VariableSet addressed;
  LoopIds ids;
};

} // namespace

Block lowerForCpu(const Function &codelet, const schedule::ScheduledCode &code) {
  CpuLowering lowering(codelet, code);
  Block body = withSparseRowsMarked(lowering.lower(code.body));
  return withWideSubscripts(simplify(lowering.relocation.apply(body)));
}

} // namespace hmppc::lower
