#pragma once

#include "hmppc/IR/ParameterUse.h"
#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

/// One for each parameter of a normalised function.
std::vector<ir::ParameterUse> parameterUses(const ir::Function &function);

} // namespace hmppc::analysis
