#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::ir {

/// Folds integer constants and cancels terms in signed sums. Floating point is left as written.
Expr simplify(const Expr &expr);

/// Also drops the branches that cannot be taken and the loops that cannot run.
Block simplify(const Block &block);

} // namespace hmppc::ir
