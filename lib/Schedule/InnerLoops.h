#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// What the loop's `unroll` directives ask for together, unchecked.
Unrolling requestedUnrolling(const ir::For &loop);

/// The part of that which is right for a loop that runs in order. Warns of the rest.
Unrolling checkedUnrolling(const ir::Stmt &loop, const analysis::Context &context,
                           const Draft &draft);

/// Plans the loops of `body`, which one thread of `nest` runs.
ir::Block planInnerLoops(const ir::Block &body, const analysis::Context &context, NestPlan &nest,
                         Draft &draft);

/// Applies the `collapse` mark of a loop that runs in order.
ir::Stmt collapseIfAsked(const ir::Stmt &loop, Draft &draft);

void noteStagings(const ir::For &loop, ir::LoopId at, std::vector<Staging> &stagings);

/// On the CPU, each thread takes its part of a reducing nest's only loop in vector lanes.
void planLanesOfReduction(const ir::Stmt &loop, const NestPlan &nest, Draft &draft);

/// For a loop that runs in order and holds no nest: says where `atomic` was not enough.
void warnOfOrderedAtomics(const ir::For &loop, const Draft &draft);

} // namespace hmppc::schedule
