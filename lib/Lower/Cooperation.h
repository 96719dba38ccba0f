#pragma once

#include "Kernel.h"

namespace hmppc::lower {

/// What a block does in a nest whose threads meet by hand. A full block runs `body` as its
/// directives say; any other does what the plan's `Cooperation` says. With `unroll`, a block stands
/// for several, one after another.
ir::Block buildCooperatingBlock(const ir::Block &body, const std::vector<GridAxis> &axes,
                                const schedule::NestPlan &plan, const KernelContext &context);

} // namespace hmppc::lower
