#pragma once

#include "hmppc/IR/Provenance.h"
#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

/// One for each parameter, and then one for the result.
std::vector<ir::Provenance> provenanceOf(const ir::Function &function, bool mayReorderTerms);

} // namespace hmppc::analysis
