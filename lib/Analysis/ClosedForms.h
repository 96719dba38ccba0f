#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

/// The body with its local integers and pointers, and its calls of integer helpers, replaced by
/// their values over counters and parameters wherever they have such a value.
///
///     p = a + 1; for (i = 0; i < n; i++) *p++ = 0;   =>   for (i = 0; i < n; i++) a[1 + i] = 0;
///
/// It touches the same elements under the same conditions, but is for analysis and cannot be run.
ir::Block inClosedForm(const ir::Function &function);

} // namespace hmppc::analysis
