#pragma once

#include "hmppc/IR/Expr.h"

#include <llvm/ADT/StringRef.h>

namespace hmppc::frontend {

/// Whether `name` is a function of C's library, or a builtin that its macros expand to, that every
/// device has.
bool isMathFunction(llvm::StringRef name);

/// Null if the arguments do not suit the function.
ir::Expr mathCall(llvm::StringRef name, const std::vector<ir::Expr> &arguments,
                  const Location &location);

} // namespace hmppc::frontend
