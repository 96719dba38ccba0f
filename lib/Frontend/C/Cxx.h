#pragma once

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class CallExpr;
class Expr;
class FunctionDecl;
class NamedDecl;
class QualType;
class VarDecl;
} // namespace clang

/// Where C++ differs from C in what a syntax tree means. All of it holds for C as well.
namespace hmppc::frontend {

/// The type of what the variable names, even if it is a reference.
clang::QualType objectTypeOf(const clang::VarDecl &variable);

/// Whether C has the type, and all that its pointers lead to: copying its bytes copies it.
bool isPlainData(clang::QualType type, const clang::ASTContext &context);

/// Whether a codelet's formal of this type is a reference whose object travels as an array. A small
/// constant object travels by value.
bool isPassedByAddress(clang::QualType type, const clang::ASTContext &context);

/// Whether the call is of `std::min`, `std::max` or `std::clamp`, on numbers.
bool isStandardChoice(const clang::CallExpr &call);

/// Whether the call is of the `=` that C has for a struct.
bool isPlainAssignment(const clang::CallExpr &call);

/// Whether a copy would serve as well for this argument, which a reference binds to.
bool mayPassCopy(const clang::CallExpr &call, unsigned position);

/// Whether the call is of `data()`, `size()`, `[]` or the like, on a standard container.
bool isAccessor(const clang::CallExpr &call);

/// Whether evaluating `expression` assigns, reads what is volatile, or calls what may do so.
bool mayHaveEffects(const clang::Expr &expression, const clang::ASTContext &context);

/// What `name` may mean in the scopes around `function`, the innermost first.
std::vector<const clang::NamedDecl *> lookUpAround(const clang::FunctionDecl &function,
                                                   const std::string &name);

/// Whether a plain name, with `qualifierOf` before it, gives the variable's storage anywhere.
bool isNameableAnywhere(const clang::VarDecl &variable);

/// What names the declaration from anywhere if it stands before its name, as `::physics::` does.
/// Empty in C.
std::string qualifierOf(const clang::NamedDecl &declaration);

} // namespace hmppc::frontend
