#pragma once

#include "hmppc/Directive/LoopDirective.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace hmppc::frontend {

/// What a name means where a directive stands: a constant, a place, or null if it is unknown.
using NameLookup = llvm::function_ref<ir::Expr(const std::string &)>;

/// Whether `directive` is a statement of its own, as opposed to a mark on the next loop.
bool isStatement(const directive::LoopDirective &directive);

/// Nothing after an error.
ir::Block statementsFor(const directive::LoopDirective &directive, NameLookup lookup,
                        Diagnostics &diagnostics);

/// What `directive` asks of `loop`. Nothing after an error or a warning.
std::vector<ir::Request> requestsFor(const directive::LoopDirective &directive, const ir::For &loop,
                                     NameLookup lookup, Diagnostics &diagnostics);

/// Reports the `block` directives of `function` that do not fit together.
void checkBlockDirectives(const ir::Function &function, Diagnostics &diagnostics);

/// Drops the `private` entries that name a counter of an enclosing loop.
void dropPrivateCounters(ir::Function &function);

} // namespace hmppc::frontend
