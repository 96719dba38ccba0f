#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::transform {

/// `do { body } while (0);`
ir::Stmt once(ir::Block body);

/// `body` with each `Return` turned into a store to `result` (if not null) and a way to the end.
ir::Block withoutReturns(const ir::Block &body, const ir::Variable &result);

/// The body of a counted loop with no `Continue` or `Goto` from one of its statements to another.
ir::Block withoutContinues(const ir::Block &body);

/// The same loop as `while (1)`, with its test and its advance as statements of the body.
ir::Block unfoldHeader(const ir::Stmt &whileLoop);

} // namespace hmppc::transform
