#pragma once

#include "Draft.h"

/// The planner's rewrites that span nests, or that make a parallel loop where there was none.
namespace hmppc::schedule {

/// Fuses neighbouring nests that have the same ranges and an array in common, where every loop
/// stays parallel. A local array that then carries one element from one part to the next becomes a
/// scalar.
ir::Block fuseNeighbours(const ir::Block &block, const analysis::Context &context, Draft &draft);

/// For a band with no parallel loop: a serial loop over fronts of independent iterations, or null.
ir::Stmt findWavefront(const ir::Stmt &loop, const analysis::Context &context, Draft &draft);

/// Drops the stores to each `io=none` argument of `function` that only carries one element within
/// an iteration, once neighbours are fused.
ir::Block contractWorkspaces(const ir::Function &function, ir::Block body,
                             const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
