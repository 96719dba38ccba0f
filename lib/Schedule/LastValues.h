#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Turns the scalars that only some iterations assign into reductions, where that lets a loop run
/// in parallel or a directive speaks of it.
ir::Block reduceLastValues(const ir::Block &body, const analysis::Context &context,
                           const Draft &draft);

} // namespace hmppc::schedule
