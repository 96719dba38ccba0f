#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/IR/Polynomial.h"

namespace hmppc::analysis {

/// In elements: neighbouring iterations that lie no further apart still share a line of memory.
constexpr int64_t nearbyStride = 4;

/// For each loop of the band that starts at `loop`, how well its neighbouring iterations stay on
/// neighbouring elements. Higher is better, and positive means that most accesses do.
std::vector<int> contiguity(const ir::Stmt &loop, const Context &context);

struct StridedAccess {
  ir::Expr place;
  ir::Variable contiguousAlong;
};

/// The deepest frequent access in `loop` that jumps with `counter`, though another long loop walks
/// along it.
std::optional<StridedAccess> findStridedAccess(const ir::Stmt &loop, const ir::Variable &counter,
                                               const Context &context);

/// The row lengths that `subscripts` suggest, as `n` in `i * n + j`: the coefficients of counters
/// that are unknown or large, from the least up.
std::vector<ir::Polynomial> rowLengths(const std::vector<ir::Polynomial> &subscripts,
                                       const std::vector<ir::Variable> &counters);

/// How many innermost elements one value of `type` holds.
ir::Expr elementCount(const ir::Type &type);

} // namespace hmppc::analysis
