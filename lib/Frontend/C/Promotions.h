#pragma once

#include "hmppc/Frontend/TranslationUnit.h"

namespace clang {
class ASTContext;
class Stmt;
} // namespace clang

namespace hmppc::frontend {

/// Within the loops of `code`, and the functions that they call.
std::vector<Promotion> findPromotions(const clang::Stmt &code, const clang::ASTContext &context);

} // namespace hmppc::frontend
