#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Drops the directives that are for another target. Each `UpdateScratch` that stays comes right
/// after its `BeginMapping`, and an `EndMapping` stays only in the same block as an update.
ir::Block selectDirectives(const ir::Block &body, const Draft &draft);

/// Applies the directives that reshape nests, and leaves the others as marks on the very loops
/// that they concern. No `Cut` is left. The marks are:
///
///   Permute    with no order: the loop is not to be moved
///   Gridify    with unnamed loops: the grid starts here, and its axes take this many loops each
///   Collapse   with a depth
///   Unroll     with one unnamed factor
///   Parallel, NoParallel, BlockSize, Cache, Scratch
ir::Block applyDirectives(const ir::Block &body, const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
