#pragma once

#include "hmppc/Directive/LoopDirective.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

#include <clang/Basic/SourceLocation.h>

namespace clang {
class ASTContext;
class FunctionDecl;
class SourceManager;
class VarDecl;
} // namespace clang

namespace hmppc::frontend {

/// An `hmppcg` directive that the compiler implements, and where the preprocessor met it.
struct PlacedLoopDirective {
  clang::SourceLocation location;
  directive::LoopDirective directive;
};

struct ImportedCodelet {
  ir::Function function;
  /// The file-scope variables behind the parameters that follow the formals. Where the parameter
  /// is a pointer, the whole variable is its buffer; else the variable is passed by value.
  std::vector<const clang::VarDecl *> hidden;
};

/// Translates a codelet and its helpers into IR. `directives` are those of the whole file, in
/// order. A directive that does not fit its place or names nothing is reported as an error.
std::variant<ImportedCodelet, Refusal>
importCodelet(const clang::FunctionDecl &definition, clang::ASTContext &context,
              const std::vector<PlacedLoopDirective> &directives, Diagnostics &diagnostics);

/// Where the user would look for `location`: in a macro's argument, or else at its use.
Location locate(clang::SourceLocation location, const clang::SourceManager &sources);

} // namespace hmppc::frontend
