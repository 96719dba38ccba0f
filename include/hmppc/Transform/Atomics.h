#pragma once

#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

namespace hmppc::transform {

/// Turns the statement under each `atomic` into one `Assign` that says so. Follows inlining.
///
///     out[count++] = x;     =>   int old = count; atomic count = count + 1; out[old] = x;
///     if (x > m) m = x;     =>   atomic m = x > m ? x : m;
///
/// Where that cannot be done it warns, and the loops around lose their claims to be parallel.
void resolveAtomics(ir::Function &function, bool mayReorderTerms, Diagnostics &diagnostics);

} // namespace hmppc::transform
