#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Writes out the loops that are marked `FullUnroll`, and refuses each unrolling that would make
/// its nest too large. A loop that other directives still need is marked `Unroll` instead.
ir::Block expandLoops(const ir::Block &body, const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
