#pragma once

#include "Kernel.h"

namespace hmppc::lower {

/// Carries out `cache` and the `block` directives in the body of a kernel. Each copy into shared
/// memory stands between two barriers. Only a read that is proved to fall within a copy is
/// redirected to it, and only arrays that the kernel never writes are copied.
///
/// The shared arrays are declared in `declarations`, and `thread` numbers a thread in its block.
ir::Block stageInSharedMemory(const ir::Block &body, const std::vector<GridAxis> &axes,
                              const schedule::NestPlan &plan, const ir::Expr &thread,
                              const KernelContext &context, ir::Block &declarations);

} // namespace hmppc::lower
