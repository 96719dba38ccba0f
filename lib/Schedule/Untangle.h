#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Rewrites the loops of `block` that are serial only because a few of their iterations, or of
/// their stores, meet the others: by setting a pivot apart, or by turning a scatter into gathers.
ir::Block untangle(const ir::Block &block, const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
