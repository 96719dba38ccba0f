#pragma once

#include "hmppc/IR/Expr.h"

namespace hmppc::ir {

/// `larger(a, b)` => `a > b ? a : b`. Null unless `expr` calls a short helper that has only
/// scalars, and no control but `if`.
Expr valueOfCall(const Expr &expr);

} // namespace hmppc::ir
