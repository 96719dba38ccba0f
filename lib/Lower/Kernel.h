#pragma once

#include "Window.h"
#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Schedule/Schedule.h"
#include "hmppc/Support/Diagnostics.h"

namespace hmppc::lower {

/// What the kernels of one codelet are built from.
struct KernelContext {
  const schedule::Schedule &schedule;
  const analysis::PointsTo &pointsTo;
  ir::LoopIds &ids;
  Diagnostics &diagnostics;
  /// Host variables with the bounds of a parameter's buffer.
  llvm::function_ref<BufferBounds(const ir::Variable &)> boundsOf;
};

/// One axis of a grid, as the kernel sees it.
struct GridAxis {
  schedule::Axis plan;
  ir::For loop;        ///< Its bounds are over host variables. Its body is not used.
  unsigned number;     ///< 0 for X.
  ir::Expr blocks;     ///< How many the whole loop needs.
  ir::Expr block;      ///< Which of them this is.
  ir::Variable origin; ///< The counter in the block's first iteration, in 64 bits.

  int64_t span() const { return plan.threads * plan.unrolling.factor; }
};

/// The number of a thread within its block.
ir::Expr threadNumber(const std::vector<GridAxis> &axes);
int64_t threadsPerBlock(const std::vector<GridAxis> &axes);

/// The body of the kernel for `body`, the innermost body of a nest's axes. For each reduction, a
/// block leaves its result in the element of `partials` that has its number.
ir::Block buildGridKernel(ir::Block body, const std::vector<GridAxis> &axes,
                          const schedule::NestPlan &plan, const std::vector<ir::Variable> &partials,
                          const KernelContext &context);

constexpr int64_t finishingThreads = 256;

/// The body of a kernel of one block that adds `count` partial results to each reduced variable.
ir::Block buildFinishingKernel(const schedule::NestPlan &plan,
                               const std::vector<ir::Variable> &partials, const ir::Expr &count,
                               ir::LoopIds &ids);

} // namespace hmppc::lower
