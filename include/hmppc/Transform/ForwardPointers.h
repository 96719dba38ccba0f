#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::transform {

/// Lets accesses through a local pointer name their array, even if its subscripts read memory.
///
///     T *p = &a[key[i]]; p->x++;   =>   int p_at = key[i]; a[p_at].x++;
ir::Block forwardPointers(const ir::Block &block);

} // namespace hmppc::transform
