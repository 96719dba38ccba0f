#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::analysis {

/// For `if (x > high) high = x; else if (x < low) low = x;` in a loop's `body`: what must hold
/// before the loop for the `else` to make no difference. Null for any other statement.
///
/// It is left to `findFolds` to see that each branch stores its candidate, and leaves it alone.
ir::Expr premiseOfSeparateExtremes(const ir::Stmt &stmt, const ir::Block &body);

} // namespace hmppc::analysis
