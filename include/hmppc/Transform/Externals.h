#pragma once

#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

namespace hmppc::transform {

/// Replaces each of FFTW's plans by the values that it was made from, so that a transform names its
/// arrays. The function has been inlined.
///
///     p = plan(n, x, y); ...; execute(p);   =>   p_n = n; p_in = x; ...; transform(p_n, p_in,
///     ...);
std::optional<Refusal> resolvePlans(ir::Function &function);

/// Makes a device function of each `native` one that is called in a loop that is parallel, by a
/// directive or by proof. That is settled before scheduling, so that all versions of a codelet need
/// the same functions of the user's.
void placeNativeCalls(ir::Function &function, bool mayReorderTerms);

} // namespace hmppc::transform
