#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Applies the first `fuse` of each loop of `block` that has one, unless it has just been fused
/// with the loop before. The requests before a `fuse` must have been applied. The loop keeps its
/// id, and the requests after it.
ir::Block fuseAsAsked(const ir::Block &block, const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
