#pragma once

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class QualType;
} // namespace clang

/// The text that differs in a C++ file; hmpp/cxx.h has what it calls.
namespace hmppc::frontend {

/// A codelet's function as C++ has it. Every name is qualified.
struct CxxFunction {
  std::string name;
  std::string type;
  std::vector<std::string> holders; ///< For each formal.

  /// What takes the place of the function's name at a callsite.
  std::string callee(const std::string &directive) const;
  /// A call with the formals in `hmpp_values`.
  std::string callFromValues() const;
};

CxxFunction cxxFunctionOf(const clang::FunctionDecl &function);

std::string qualifiedNameOf(clang::QualType type, const clang::ASTContext &context);

/// The namespaces around a declaration, the outermost first. An anonymous one has an empty name.
struct Namespaces {
  std::vector<std::string> names;

  /// `text` within them.
  std::string around(const std::string &text) const;
  /// `a::b::`
  std::string qualifier() const;
};

Namespaces namespacesOf(const clang::Decl &declaration);

} // namespace hmppc::frontend
