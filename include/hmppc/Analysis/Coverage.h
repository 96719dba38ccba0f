#pragma once

#include "hmppc/Analysis/Context.h"

namespace hmppc::analysis {

/// Whether `block` is proved to read only those parts of `object` that it has written itself.
bool writesBeforeReading(const ir::Block &block, const ir::Variable &object,
                         const Context &context);

} // namespace hmppc::analysis
