#pragma once

#include "hmppc/Frontend/Reports.h"

namespace clang {
class ASTContext;
class FunctionDecl;
class QualType;
class Stmt;
} // namespace clang

/// Each of these ends the import: `importCodelet` catches the `Refusal`.
namespace hmppc::frontend {

/// For a statement or an expression that the importer has no rule for.
[[noreturn]] void refuseConstruct(const clang::Stmt &source, const Location &location);
[[noreturn]] void refuseType(clang::QualType type, const clang::ASTContext &context,
                             const Location &location);
/// For data that stays in the host's memory. Of a device's own variables, 'volatile' says nothing.
void checkIsNotVolatile(clang::QualType type, const Location &location);
/// For a function whose body is out of sight, or is a library's.
[[noreturn]] void refuseCallee(const clang::FunctionDecl &callee, const Location &location);

} // namespace hmppc::frontend
