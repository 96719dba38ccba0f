#pragma once

#include "hmppc/Directive/Parser.h"
#include "hmppc/Support/Diagnostics.h"

namespace hmppc::frontend {

/// Ends the import of a codelet, which catches the `Refusal`.
[[noreturn]] void refuse(const Location &location, const llvm::Twine &cause,
                         const llvm::Twine &remedy);

/// Reports what the parser found fault with.
void report(const directive::Parsed &parsed, Diagnostics &diagnostics);

} // namespace hmppc::frontend
