#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::ir {

/// Checks scopes and types in `function` and all that it reaches. A fault is an internal error
/// that names `pass`.
void verify(const Function &function, llvm::StringRef pass);

} // namespace hmppc::ir
