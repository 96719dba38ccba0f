#pragma once

#include "Cursor.h"

/// The words of the `hmpp` directives, and which go together.
namespace hmppc::directive {

/// A directive, with the clauses and the properties of `args[...]` that it takes.
struct Form {
  HostKind kind;
  llvm::StringLiteral keyword;
  llvm::StringLiteral clauses;
  llvm::StringLiteral properties;
};

const Form *formNamed(const Token &token);

// Each reads a name that `form` must take, and gives it in lower case.
Name expectClause(Cursor &cursor, const Form &form);
Name expectProperty(Cursor &cursor, const Form &form);

bool canBeLabel(const Token &token);
Name expectLabel(Cursor &cursor, llvm::StringRef what);

} // namespace hmppc::directive
