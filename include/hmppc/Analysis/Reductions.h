#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

ir::Expr identityOf(ir::ReduceOp op, const ir::Type &type);

/// Whether `expr` itself takes `total` through a helper or a narrower type, so that only a
/// directive can vouch for the order.
bool obscures(const ir::Expr &expr, const ir::Variable &total);

/// The operator by which `body` accumulates into `total`, if that is all its use. Not `Min` or
/// `Max`, whose ties and NaNs tell the order.
std::optional<ir::ReduceOp> findOperator(const ir::Block &body, const ir::Variable &total);

/// The first statement of `body` that uses the variable other than to accumulate into it with the
/// reduction's operator; null if there is none.
ir::Stmt findOtherUse(const ir::Block &body, const ir::Reduction &reduction);

/// The scalars from outside that `body` only adds to, multiplies or combines bitwise, so that the
/// terms may be taken in any order. Floating-point ones count only if `mayReorderTerms`.
std::vector<ir::Reduction> findReductions(const ir::Block &body, bool mayReorderTerms);

} // namespace hmppc::analysis
