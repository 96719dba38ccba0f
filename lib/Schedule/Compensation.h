#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// The totals that a directive on one of `loops` asks to have summed in two parts.
analysis::VariableSet compensatedTotals(const ir::Band &loops);

/// Has each loop that asks for such a sum, and that runs in one thread, take it in order. To be
/// called when the nests are planned.
ir::Block compensateInOrder(const ir::Block &body, const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
