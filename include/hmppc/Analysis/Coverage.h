#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/IR/ParameterUse.h"

namespace hmppc::analysis {

/// Whether `block` is proved to read only those parts of `object` that it has written itself.
bool writesBeforeReading(const ir::Block &block, const ir::Variable &object,
                         const Context &context);

/// For a normalised function.
std::vector<ir::ParameterUse> parameterUses(const ir::Function &function);

} // namespace hmppc::analysis
