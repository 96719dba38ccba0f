#pragma once

#include "Outline.h"
#include "hmppc/Frontend/TranslationUnit.h"

namespace hmppc::frontend {

/// Does all that needs Clang's data: checks the directives, imports the codelets and edits the
/// user's text. Null after an error.
std::unique_ptr<TranslationUnit> makeUnit(clang::ASTContext &context, const TokenLog &log,
                                          const Outline &outline, const Defaults &defaults,
                                          Diagnostics &diagnostics);

} // namespace hmppc::frontend
