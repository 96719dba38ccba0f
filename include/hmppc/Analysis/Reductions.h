#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

/// The first statement of `body` that uses the variable other than to accumulate into it with the
/// reduction's operator; null if there is none.
ir::Stmt findOtherUse(const ir::Block &body, const ir::Reduction &reduction);

} // namespace hmppc::analysis
