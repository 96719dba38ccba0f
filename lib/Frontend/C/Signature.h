#pragma once

#include "CText.h"

#include <variant>

namespace clang {
class Expr;
class FunctionDecl;
class VarDecl;
} // namespace clang

namespace hmppc::frontend {

class TokenLog;

/// A formal or a hidden parameter. Types are spelled so that a name can follow them.
struct Parameter {
  std::string name;
  Location location;
  bool isArray = false;
  bool isRecord = false; ///< A struct or a union, by value.
  bool isUsed = true;
  bool isConstant = false; ///< A `const` variable, which may be in read-only memory.
  int64_t elementBytes = 0;
  /// What holds the value between caller and runtime; for an array, a pointer to `void`.
  std::string passedType;
  std::string exactType; ///< `passedType`, if the exact one depends on other parameters.
  std::optional<SizeFormula> declaredSize;
  Rows rows;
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
};

/// `annotated` is the declaration that a `codelet` directive precedes.
Signature signatureOf(const clang::FunctionDecl &annotated, const TokenLog &log);

/// What an actual argument of a function without a prototype is passed as.
Parameter parameterFor(const clang::Expr &actual, const clang::FunctionDecl &callee);

std::variant<Parameter, Refusal> hiddenParameter(const clang::VarDecl &variable, bool isArray);

} // namespace hmppc::frontend
