#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Applies `distribute` to `loop`: at its `Cut`s and those of the loops inside, or else between
/// all statements. Warns of each cut that is refused. Empty if no cut is made.
ir::Block distributeAsAsked(const ir::Stmt &loop, const ir::Request &request,
                            const analysis::Context &context, Draft &draft);

/// Gives a request that follows a `distribute` to those of its `parts` that have the loops it
/// names. False if some of it concerns none of them.
bool handOver(const ir::Request &request, ir::Block &parts);

/// Warns of each `Cut` that no `distribute` can use, and drops it.
ir::Block withoutStrayCuts(const ir::Block &body, const Draft &draft);

ir::Block withoutCuts(const ir::Block &block);

} // namespace hmppc::schedule
