#pragma once

#include "Iterations.h"
#include "hmppc/IR/ParameterUse.h"

namespace hmppc::analysis {

/// The loops and guards around some accesses, widened.
// NOLINTNEXTLINE(bugprone-exception-escape): isl copies where it should move; callers catch.
struct Nest {
  std::vector<ir::Variable> counters; ///< Outermost first.
  std::vector<ir::Expr> constraints;
  Iterations none; ///< Without the constraints.
  Iterations all;
  ir::Expr condition;
  /// False if a guard depends on data, so that the constraints say only when it may run.
  bool isComplete = true;
};

/// The values that one offset takes in a nest.
struct Sweep {
  ir::Span hull;
  /// Each end of each is the offset in some iteration.
  std::vector<ir::Span> reached;
};

/// Nothing if the offset has no bound. Unless `wantsReached`, only the hull is looked for.
std::optional<Sweep> sweepOf(const ir::Expr &offset, Nest &nest, bool wantsReached);

/// When `width` neighbouring elements at each offset leave no gap between them. Null if never.
ir::Expr leavesNoGap(const ir::Expr &offset, int64_t width, Nest &nest);

} // namespace hmppc::analysis
