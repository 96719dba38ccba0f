#pragma once

#include "Signature.h"
#include "TokenLog.h"

#include <map>

namespace clang {
class ASTContext;
class Decl;
class DeclContext;
class NamedDecl;
class Stmt;
} // namespace clang

namespace hmppc::frontend {

/// An error that Clang found. The user's compiler may well accept the code.
struct ParseError {
  clang::SourceLocation location;
  Refusal message;
  size_t tokensRead = 0; ///< Places the error if `location` is not the start of a token.
};

/// A place where a statement starts, or the end of a block.
struct StatementPlace {
  TokenIndex lastToken = 0;
  bool isInBlock = false; ///< False for the unbraced body of an `if` or a loop.
  bool isDeclaration = false;
  bool isLoop = false;
  bool isCase = false;
  bool isBlockEnd = false;
  const clang::Stmt *statement = nullptr;
};

struct Actual {
  directive::HostExpression text;
  bool assigns = false;
  bool mayHaveEffects = false; ///< It assigns, calls, or reads what is volatile.
  Parameter promoted;
  bool isDefault = false; ///< The function's declaration gives it.
};

struct Call {
  std::string callee; ///< Empty if the call is through a pointer.
  TokenIndex calleeToken = 0;
  TokenIndex openingParenthesis = 0;
  bool isValueUsed = false;
  std::vector<Actual> actuals;
  TokenIndex qualifierToken = 0; ///< Where `a::b::f` starts.
  TokenIndex closingParenthesis = 0;
  /// Canonical. In a template, all the functions that it may turn out to be.
  std::vector<const clang::FunctionDecl *> candidates;

  bool isOf(const Signature &function) const {
    return function.cxx ? llvm::is_contained(candidates, function.declaration)
                        : callee == function.name;
  }
};

/// What a word means at some place.
struct Symbol {
  enum class Kind { Undeclared, Constant, Function, Number, Record, Pointer };

  Kind kind = Kind::Undeclared; ///< Keywords and types are constants; arrays are pointers.
  bool isLocal = false;
  int64_t elementBytes = 0; ///< Set only for an array whose size `sizeof` gives.
  bool isExternal = false;  ///< Another file may mean the same variable.
  size_t rank = 0;          ///< How many subscripts lead to its innermost elements.
  Rows rows;
  std::optional<int64_t> value; ///< Of an enumerator.

  bool isVariable() const { return kind >= Kind::Number; }
};

/// What host directives need to know of the syntax tree, by token.
class Outline {
public:
  struct Function {
    const clang::FunctionDecl *declaration = nullptr;
    std::string name;
    TokenIndex first = 0;
    TokenIndex bodyStart = 0;
    TokenIndex last = 0;
  };

  Outline(const clang::ASTContext &context, const TokenLog &log,
          const std::vector<ParseError> &errors);

  // "At" a token means just before it.
  const clang::FunctionDecl *functionDeclaredAt(TokenIndex token) const;
  /// Those that the next declaration declares at file scope.
  std::vector<const clang::VarDecl *> variablesDeclaredAt(TokenIndex token) const;
  const Function *functionAround(TokenIndex token) const;
  const StatementPlace *statementAt(TokenIndex token) const;
  std::vector<Call> callsBetween(TokenIndex first, TokenIndex last) const;
  Symbol lookUp(llvm::StringRef name, TokenIndex token) const;

  /// `definition` and the functions with bodies that it may call.
  std::vector<const Function *> withHelpers(const clang::FunctionDecl &definition) const;

  /// Whether a body names a function that is neither defined in this file nor a library's.
  bool callsOtherFiles() const;

  /// An error that may have changed what Clang made of `function` or of anything it uses.
  std::optional<Refusal> errorBehind(const clang::FunctionDecl &function) const;
  /// The error that made Clang give up on the declaration itself.
  std::optional<Refusal> errorInDeclaration(const clang::FunctionDecl &function) const;

  bool hasErrorInUserCode = false;

private:
  class BodyWalker;

  struct Declared {
    const clang::NamedDecl *declaration;
    TokenIndex name;
    TokenIndex scopeEnd;
    bool isLocal;
  };

  struct Body {
    Function function;
    std::vector<const clang::FunctionDecl *> mentioned;
  };

  struct CallPlace {
    const clang::Expr *call;
    bool isValueUsed;
  };

  void addScope(const clang::DeclContext &scope);
  void addBody(const clang::FunctionDecl &function);
  void declareMembers(const clang::Decl &record, const Function &method);
  void declare(const clang::Decl &declaration, TokenIndex scopeEnd, bool isLocal);
  TokenIndex startOf(const clang::Decl &declaration) const;
  void traceErrors(const std::vector<ParseError> &errors);

  const clang::ASTContext &context;
  const TokenLog &log;
  llvm::StringMap<std::vector<Declared>> names; ///< In the order of the text.
  std::vector<const clang::Decl *> outer; ///< All that stands in a file, a namespace or a class.
  std::vector<Declared> functions;
  std::vector<Body> bodies;
  std::map<TokenIndex, StatementPlace> statements;
  std::map<TokenIndex, CallPlace> calls; ///< By opening parenthesis.
  llvm::StringMap<Refusal> damagedNames;
};

} // namespace hmppc::frontend
