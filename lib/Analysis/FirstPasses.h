#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

/// A loop whose counter may wrap is a counted loop that a `while` repeats, so none of its accesses
/// is certain, and no directive could be refuted by them. This adds to each such loop in `nest` a
/// copy of its first pass. The result is only for analysis; every statement keeps its position.
ir::Stmt withFirstPasses(const ir::Stmt &nest);

} // namespace hmppc::analysis
