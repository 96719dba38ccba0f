#pragma once

#include "hmppc/IR/ParameterUse.h"
#include "hmppc/IR/Stmt.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::analysis {

/// `function` with one more parameter in place of each stored integer that it reads, and those.
std::pair<ir::Function, std::vector<ir::StoredInteger>>
nameStoredIntegers(const ir::Function &function, llvm::ArrayRef<ir::ParameterUse> uses);

} // namespace hmppc::analysis
