#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::ir {

/// The first call of each helper that `body` reaches, directly or not. Callers come first.
std::vector<Expr> firstCalls(const Block &body);

} // namespace hmppc::ir
