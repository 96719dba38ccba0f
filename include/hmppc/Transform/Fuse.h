#pragma once

#include "hmppc/Transform/Rewrites.h"

namespace hmppc::transform {

/// One band in place of two that follow each other, if their first `depth` loops have the same
/// ranges and the result is the same. The loops keep the first's ids.
///
///     for i S;  for j T;   =>   for i { S; T; }
Checked<ir::Stmt> fuse(const ir::Stmt &first, const ir::Stmt &second, size_t depth,
                       const Checks &checks);

struct Fused {
  ir::Stmt loop; ///< With the first's id, and no requests.
  bool hasSameRanges = false;
  bool meetsOnlyWithinIterations = false; ///< Proved of the two bodies, but for `reduced`.
  analysis::VariableSet reduced;
};

/// One loop in place of two that follow each other, whatever their ranges. Iterations with the same
/// counter run together if the ranges start close together or end alike; otherwise the nth do.
///
///     for i in 0..n S;  for j in 1..n T;   =>   for i in 0..n { S; if (i >= 1) T; }
Checked<Fused> fuseRanges(const ir::Stmt &first, const ir::Stmt &second, const Checks &checks);

} // namespace hmppc::transform
