#pragma once

#include "hmppc/IR/Stmt.h"

/// The IR as C-like text, for messages and `--dump-after`.
namespace hmppc::ir {

std::string toString(const Expr &expr);
std::string toString(const Type &type);
/// With the helpers and kernels that it reaches.
std::string toString(const Function &function);

} // namespace hmppc::ir
