#pragma once

#include "hmppc/IR/Provenance.h"
#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

/// One for each parameter, and then one for the result. `function` is `imported` with its helpers
/// inlined, which merges its returns.
std::vector<ir::Provenance> provenanceOf(const ir::Function &function, const ir::Function &imported,
                                         bool mayReorderTerms);

} // namespace hmppc::analysis
