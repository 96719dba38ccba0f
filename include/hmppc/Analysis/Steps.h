#pragma once

#include "hmppc/IR/Expr.h"

/// Integers and pointers that advance by a fixed amount.
namespace hmppc::analysis {

/// What `value` adds to `start`, in elements if that is a pointer; or null.
ir::Expr stepOf(const ir::Expr &value, const ir::Variable &start);

ir::Expr afterSteps(const ir::Expr &start, const ir::Expr &step, const ir::Expr &count);

} // namespace hmppc::analysis
