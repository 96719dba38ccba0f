#pragma once

#include "hmppc/IR/Stmt.h"
#include "hmppc/Schedule/Card.h"

namespace hmppc::lower {

/// Replaces the instructions that `card` lacks with what it has. The plan has made that possible:
/// with no grid barriers a kernel that has them is one block, and with no shuffles the warps of a
/// block keep in step.
///
///     start_copy(to, from)    =>   *to = *from;
///     y = shuffle(x, mask);   =>   exchange[thread] = x; barrier;
///                                  y = exchange[thread ^ mask]; barrier;
void keepWithinMeans(ir::Function &kernel, const schedule::Card &card);

} // namespace hmppc::lower
