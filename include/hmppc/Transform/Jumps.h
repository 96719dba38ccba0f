#pragma once

#include "hmppc/IR/Clone.h"

namespace hmppc::transform {

/// `do { body } while (0);`
ir::Stmt once(ir::Block body);

/// `body` with each `Return` turned into a store to `result` (if not null) and a way to the end.
ir::Block withoutReturns(const ir::Block &body, const ir::Variable &result);

/// The body of a counted loop with no `Continue` or `Goto` from one of its statements to another.
ir::Block withoutContinues(const ir::Block &body);

/// The same loop as `while (1)`, with its test and its advance as statements of the body.
ir::Block unfoldHeader(const ir::Stmt &whileLoop);

/// A statement that no jump enters, as one that no `goto` leaves and the jumps that follow it.
///
///     while (c) { if (d) goto out; }   =>   while (c) { if (d) { exit = 1; goto left; } } left:
///                                           if (exit == 1) goto out;
ir::Block withDeferredExits(const ir::Stmt &stmt, ir::LoopIds &ids);

} // namespace hmppc::transform
