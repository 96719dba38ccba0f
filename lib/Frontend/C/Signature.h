#pragma once

#include "CxxCode.h"
#include "Path.h"
#include "hmppc/Frontend/CText.h"

#include <variant>

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class QualType;
class VarDecl;
} // namespace clang

namespace hmppc::frontend {

class TokenLog;

/// Where a hidden parameter lies in a struct, or behind one: a `hmpprt_member`.
struct Member {
  Part::Kind kind = Part::Kind::Inline;
  std::optional<unsigned> formal; ///< That holds it. Otherwise a file-scope variable does.
  std::string root;               ///< The name of either.
  std::string qualifier;          ///< In C++, what stands before that of the variable.
  std::string key;
  std::vector<int64_t> offsets;
};

/// A formal or a hidden parameter. Types are spelled so that a name can follow them.
struct Parameter {
  std::string name;
  Location location;
  bool isArray = false;
  bool isRecord = false; ///< A struct or a union, by value.
  bool isUsed = true;
  bool isConstant = false; ///< A `const` variable, which may be in read-only memory.
  bool isInteger = false;
  bool isFileScope = false;
  bool isPointerVariable = false; ///< A file-scope pointer, whose buffer is what it points to.
  bool isResult = false;          ///< A region's scalar that it writes, passed as an array of one.
  int64_t elementBytes = 0;
  std::string elementType; ///< Canonical and unqualified; of a scalar, its type.
  /// What holds the value between caller and runtime; for an array, a pointer to `void`.
  std::string passedType;
  std::string exactType; ///< `passedType`, if the exact one depends on other parameters.
  std::optional<SizeFormula> declaredSize;
  Rows rows;
  const clang::VarDecl *declaration = nullptr; ///< Of a formal or a file-scope variable.
  bool holdsPointers = false;                  ///< It is, or leads to, a struct that does.
  std::optional<Member> member;
  unsigned tableRank = 0;      ///< 0 unless it is a table of rows.
  std::vector<size_t> lengths; ///< The parameters that give its inner extents.
  bool isRowLength = false;
  bool isExchanged = false; ///< A pointer member that the body assigns, or assigns to another.
  std::string qualifier;    ///< In C++, what stands before the name of a variable.
  bool isInPlace = false;   ///< A formal of C++ that refers to a constant, and travels by value.
  bool isReference = false; ///< A formal of C++ that is the object at the address passed.

  std::string fullName() const { return qualifier + name; }
};

/// What host code needs to know of a codelet's function.
struct Signature {
  std::string name;
  std::vector<Parameter> formals;
  llvm::StringMap<unsigned> formalsByName; ///< Under the names of all its declarations.
  std::string resultType;
  int64_t resultBytes = 0;
  bool isStatic = false;
  bool isVariadic = false;
  bool isDeclaredAtFileScope = false;
  bool areFormalsKnown = false; ///< False if this file has only `f()`.
  const clang::FunctionDecl *definition = nullptr;
  std::optional<Refusal> refusal; ///< Why the arguments cannot be handed to a device.
  const clang::FunctionDecl *declaration = nullptr; ///< Canonical.
  std::optional<CxxFunction> cxx;
  Namespaces namespaces;
};

/// `annotated` is the declaration that a `codelet` directive precedes.
Signature signatureOf(const clang::FunctionDecl &annotated, const TokenLog &log);

/// All that `type` alone tells. An array's type has decayed to a pointer.
Parameter parameterOfType(clang::QualType type, const clang::ASTContext &context);

Rows rowsOf(clang::QualType pointerOrArray, const clang::ASTContext &context);

/// Of a variable or a member whose own bytes are the argument.
SizeFormula constantSizeOf(clang::QualType type, const clang::ASTContext &context);

/// What an actual argument of a function without a prototype is passed as.
Parameter parameterFor(const clang::Expr &actual, const clang::FunctionDecl &callee);

std::variant<Parameter, Refusal> hiddenParameter(const clang::VarDecl &variable, bool isArray);

std::variant<Parameter, Refusal> residentParameter(const clang::VarDecl &variable);

} // namespace hmppc::frontend
