#pragma once

#include "MistakesFlow.h"

#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

namespace hmppc::frontend {

/// Statements are in MistakesFlow.cpp, and expressions in MistakesAccesses.cpp.
class FlowBuilder {
public:
  FlowBuilder(const HostProgram &program, const TokenLog &log) : program(program), log(log) {}

  Flow build(const clang::FunctionDecl &function, const clang::Stmt &body);

private:
  using Ends = std::vector<StepIndex>;

  /// Where a pointer points, or where an element lies.
  struct Place {
    NamedArray array;
    bool mayBeFirst = true;
  };

  /// A function whose body is being laid out.
  struct Frame {
    const clang::FunctionDecl *function = nullptr;
    Location call;
    std::map<const clang::VarDecl *, Place> arguments;
    std::map<const clang::LabelDecl *, StepIndex> labels;
    std::multimap<const clang::LabelDecl *, StepIndex> gotos;
    Ends returns;
  };

  struct Enclosing {
    Ends *breaks = nullptr;
    Ends *continues = nullptr;
    Ends switchHead;
    unsigned branch = 0;
    bool isInPlainLoop = false;
  };

  StepIndex add(Step step);
  void link(const Ends &from, StepIndex to);
  Location locationOf(clang::SourceLocation location) const;
  TokenIndex indexOf(clang::SourceLocation location) const;

  void addBody(Frame frame, const clang::Stmt &body);
  bool addDirectivesAt(TokenIndex token);
  void addStatement(const clang::Stmt *statement);
  void addBareStatement(const clang::Stmt &statement);
  void addChoice(const clang::Stmt *first, const clang::Stmt *second);
  void addBranch(const clang::Stmt *statement);
  void addLoop(const clang::Stmt &loop, const clang::Expr *test, const clang::Stmt *body,
               const clang::Expr *increment);
  void addFor(const clang::ForStmt &loop);
  void addSwitch(const clang::SwitchStmt &choice);
  void addJump(Ends *target);

  NamedArray nameOf(const clang::VarDecl &variable) const;
  NamedArray nameOf(const clang::Expr &expression) const;
  Place placeOf(const clang::Expr &expression) const;
  bool mayBeZero(const clang::Expr &index) const;
  std::vector<NamedArray> variablesOf(const Region &region) const;
  void addAccess(Step::Kind kind, const Place &place, clang::SourceLocation location);
  void addExpression(const clang::Stmt *expression);
  void addDeclaration(const clang::VarDecl &variable);
  void addAssignment(const clang::Expr &target, const clang::Expr *value, bool reads);
  void addAlias(const clang::Expr &value);
  void addCall(const clang::CallExpr &call);
  void addOpaqueCall(const clang::CallExpr &call);

  const HostProgram &program;
  const TokenLog &log;
  Flow flow;
  Ends ends; ///< The steps that lead to the next one.
  std::deque<Frame> frames;
  Enclosing enclosing;
  std::vector<const clang::VarDecl *> countersFromZero;
  std::map<TokenIndex, StepIndex> callsites; ///< By the callee's token.
};

} // namespace hmppc::frontend
