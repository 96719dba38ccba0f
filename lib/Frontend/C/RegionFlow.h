#pragma once

#include "hmppc/Support/Diagnostics.h"

#include <vector>

namespace clang {
class ASTContext;
class Expr;
class NamedDecl;
class Stmt;
class TypedefNameDecl;
class VarDecl;
} // namespace clang

/// What a region's statement takes from the function around it, and what it leaves there.
namespace hmppc::frontend {

/// Whether `stmt`, which may be null, holds a label or a `case`.
bool hasJumpTarget(const clang::Stmt *stmt);

/// What a statement names and does not declare, in the order of the text. Code under a condition
/// that is constant and false is left out, unless a jump may reach it.
struct OuterNames {
  std::vector<const clang::VarDecl *> variables; ///< Canonical.
  std::vector<const clang::TypedefNameDecl *> types;
};

OuterNames outerNamesIn(const clang::Stmt &statement, const clang::ASTContext &context);

/// Whether anything in `body` but `region` names the variable.
bool isNamedOutside(const clang::VarDecl &variable, const clang::Stmt &region,
                    const clang::Stmt &body);

/// Whether `region` may read the value that the variable has when it starts.
bool isLiveInto(const clang::VarDecl &variable, const clang::Stmt &region);

struct Caution {
  bool followsGotos = true; ///< Anything may be read after a `goto`; if false, nothing is.
  bool trustsStores = true; ///< False where a store may go to another thread's copy, or not run.
};

/// Whether `body` may read, by its name, the value that `region` leaves in the variable.
bool isLiveAfter(const clang::VarDecl &variable, const clang::Stmt &region, const clang::Stmt &body,
                 Caution caution);

struct Jumps {
  const clang::Stmt *inwards = nullptr;  ///< A label that is reached from outside, or a `case`.
  const clang::Stmt *outwards = nullptr; ///< A `return`, `goto`, `break` or `continue`.
};

Jumps jumpsAcross(const clang::Stmt &region, const clang::Stmt &body);

} // namespace hmppc::frontend
