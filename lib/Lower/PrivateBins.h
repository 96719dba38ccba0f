#pragma once

#include "Variants.h"

namespace hmppc::lower {

/// `body` with its atomic updates lowered, and those of the plan's bins made to private ones. They
/// belong to a block of `threads` that all run `body` to its end; with none, to a thread of the
/// CPU. What the host can work out is declared in `onHost`.
ir::Block withPrivateBins(const ir::Block &body, const schedule::Segments &plan, int64_t threads,
                          const VariantContext &context, ir::Block &onHost);

} // namespace hmppc::lower
