#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::fortran {

/// Old Fortran spells IF and ELSE with jumps, which would hide its reductions and parallel loops.
/// Every jump to a label of `block` must be within it.
///
///     if (c) goto l; s; l:   =>   if (!c) s;
ir::Block withoutForwardJumps(ir::Block block);

} // namespace hmppc::fortran
