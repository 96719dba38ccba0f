#pragma once

#include "Path.h"
#include "hmppc/Directive/LoopDirective.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

#include <clang/Basic/SourceLocation.h>

namespace clang {
class ASTContext;
class FunctionDecl;
class NamedDecl;
class SourceManager;
class VarDecl;
} // namespace clang

namespace hmppc::frontend {

struct Region;

/// An `hmppcg` directive that the compiler implements, and where the preprocessor met it.
struct PlacedLoopDirective {
  clang::SourceLocation location;
  directive::LoopDirective directive;
};

struct ImportedCodelet {
  ir::Function function;
  /// The file-scope variables behind the parameters that follow the formals. Where the parameter
  /// is a pointer, its buffer is the whole variable, or what a pointer variable points to; else
  /// the variable is passed by value.
  std::vector<const clang::VarDecl *> hidden;
  /// The members behind the next parameters. Any others are the lengths of the rows of tables.
  std::vector<Part> parts;
};

/// Translates a codelet and its helpers into IR. `directives` are those of the whole file, in
/// order. A directive that does not fit its place or names nothing is reported as an error.
std::variant<ImportedCodelet, Refusal>
importCodelet(const clang::FunctionDecl &definition, clang::ASTContext &context,
              const std::vector<PlacedLoopDirective> &directives, Diagnostics &diagnostics);

/// The same for a region. The function's first parameters are the formals of its signature.
std::variant<ImportedCodelet, Refusal>
importRegion(const Region &region, clang::ASTContext &context,
             const std::vector<PlacedLoopDirective> &directives, Diagnostics &diagnostics);

/// Where the user would look for `location`: in a macro's argument, or else at its use.
Location locate(clang::SourceLocation location, const clang::SourceManager &sources);

std::string inQuotes(const clang::NamedDecl &declaration);

} // namespace hmppc::frontend
