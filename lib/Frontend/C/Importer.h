#pragma once

#include "Import.h"
#include "ImportAliases.h"
#include "ImportEffects.h"
#include "ImportJumps.h"

#include <llvm/ADT/Twine.h>

namespace clang {
class AbstractConditionalOperator;
class BinaryOperator;
class CallExpr;
class CastExpr;
class CompoundStmt;
class Decl;
class DoStmt;
class Expr;
class IfStmt;
class InitListExpr;
class LabelDecl;
class NamedDecl;
class OpaqueValueExpr;
class QualType;
class RecordDecl;
class Stmt;
class SwitchCase;
class UnaryOperator;
} // namespace clang

namespace hmppc::frontend {

/// Ends the import: `importCodelet` catches the `Refusal`.
[[noreturn]] void refuse(const Location &location, const llvm::Twine &reason);

/// What a function's own text does to variables, known before it is imported. Declarations are
/// canonical.
struct Usage {
  std::set<const clang::VarDecl *> assigned;
  std::set<const clang::VarDecl *> addressTaken;
  std::set<const clang::FunctionDecl *> callees; ///< Definitions.
  std::vector<const clang::LabelDecl *> gotos;
  bool hasSwitch = false;

  bool mayChange(const clang::VarDecl *variable) const {
    return assigned.contains(variable) || addressTaken.contains(variable);
  }
};

struct ImportedHelper {
  std::shared_ptr<const ir::Function> function;
  std::vector<const clang::VarDecl *> hidden;
};

/// What a codelet and its helpers share.
class CodeletImporter {
public:
  CodeletImporter(const clang::FunctionDecl &codelet, clang::ASTContext &context,
                  const std::vector<PlacedLoopDirective> &directives, Diagnostics &diagnostics)
      : codelet(codelet), context(context), directives(directives), diagnostics(diagnostics) {}

  const Usage &usageOf(const clang::FunctionDecl &function);
  /// Whether a function that `function` reaches, other than itself, assigns `variable`.
  bool calleesAssign(const clang::FunctionDecl &function, const clang::VarDecl &variable);
  bool isAddressTaken(const clang::VarDecl &variable);
  const ImportedHelper &helper(const clang::FunctionDecl &definition, bool parametersAreDistinct,
                               const Location &call);

  const clang::FunctionDecl &codelet;
  clang::ASTContext &context;
  const std::vector<PlacedLoopDirective> &directives;
  Diagnostics &diagnostics;
  std::map<const clang::RecordDecl *, ir::Type> records;

private:
  std::set<const clang::FunctionDecl *> reachedFrom(const clang::FunctionDecl &function);

  std::map<const clang::FunctionDecl *, Usage> usages;
  std::map<std::pair<const clang::FunctionDecl *, bool>, ImportedHelper> helpers;
  std::set<const clang::FunctionDecl *> inProgress;
};

class FunctionImporter {
public:
  FunctionImporter(CodeletImporter &shared, const clang::FunctionDecl &definition,
                   bool parametersAreDistinct);

  ImportedCodelet run();

private:
  // Import.cpp: types and variables.
  Location at(clang::SourceLocation location) const;
  ir::Type type(clang::QualType source, const Location &location);
  ir::Type recordType(const clang::RecordDecl &source, const Location &location);
  ir::Expr extent(const clang::Expr &size);
  void importParameters();
  ir::Parameter parameter(const clang::VarDecl &source, clang::QualType written);
  ir::Variable bind(const clang::VarDecl &source, const ir::Type &type);
  void declareVariable(const clang::VarDecl &source);
  ir::Expr variable(const clang::VarDecl &source, const Location &use);
  ir::Expr hiddenParameter(const clang::VarDecl &source, const Location &use);
  ir::Expr lookup(const std::string &name);

  // ImportExpr.cpp.
  /// Emits the effects of `source`, and gives what remains: an expression that has none.
  ir::Expr value(const clang::Expr &source);
  ir::Expr place(const clang::Expr &source);
  void discard(const clang::Expr &source);
  /// A value, with a sequence point after it.
  ir::Expr fullValue(const clang::Expr &source);
  ir::Expr folded(const clang::Expr &source);
  ir::Expr cast(const clang::CastExpr &source);
  ir::Expr unary(const clang::UnaryOperator &source);
  ir::Expr binary(const clang::BinaryOperator &source);
  ir::Expr conditional(const clang::AbstractConditionalOperator &source);
  /// These give null unless `isUsed`.
  ir::Expr increment(const clang::UnaryOperator &source, bool isUsed);
  ir::Expr assignment(const clang::BinaryOperator &source, bool isUsed);
  ir::Expr store(const ir::Expr &target, const ir::Expr &stored, bool isUsed,
                 const Location &location);
  ir::Expr call(const clang::CallExpr &source, bool isUsed);
  ir::Expr helperCall(const clang::FunctionDecl &callee, std::vector<ir::Expr> arguments,
                      const Location &location);
  bool areDistinct(const std::vector<ir::Expr> &arguments) const;
  bool isPrivateVariable(const ir::Expr &target) const;
  bool isFixed(const ir::Expr &expr) const;
  void initialise(const ir::Variable &target, const clang::Expr &source, const Location &location);
  /// What an `Aggregate` cannot say, the other members of unions, goes to `fixUps`.
  ir::Expr initialValue(const ir::Expr &target, const clang::Expr &source, ir::Block &fixUps);
  ir::Expr initialList(const ir::Expr &target, const clang::InitListExpr &list, ir::Block &fixUps);

  // ImportStmt.cpp.
  void statement(const clang::Stmt &source);
  void simpleStatement(const clang::Stmt &source);
  ir::Block nested(const clang::Stmt *source);
  /// Gives the value of the last statement if `yieldsValue`.
  ir::Expr compound(const clang::CompoundStmt &source, bool yieldsValue = false);
  void declaration(const clang::Decl &source);
  void branch(const clang::IfStmt &source);
  void switchCase(const clang::SwitchCase &source);
  void returnFrom(const clang::Expr *result, const Location &location);
  void doLoop(const clang::DoStmt &source);
  void loop(const clang::Stmt &source, const clang::Stmt *start, const clang::Expr *test,
            const clang::Expr *advance, const clang::Stmt &body);
  void importTest(const clang::Expr *test, SourceLoop &loop);
  void emitLoop(const SourceLoop &loop, const std::vector<const PlacedLoopDirective *> &marks);
  std::string labelName(const clang::LabelDecl &label);
  void skipDirectivesBefore(clang::SourceLocation position);
  void takeDirectivesBefore(clang::SourceLocation position);
  void rejectWaitingDirectives(bool sparesBlockSize);

  CodeletImporter &shared;
  clang::ASTContext &context;
  const clang::FunctionDecl &definition;
  const Usage &usage;

  ImportedCodelet imported;
  Sequencer out;
  ir::Block prologue;
  ir::Block epilogue; ///< Runs before each return.
  Aliases aliases;
  JumpLabels labels;
  ir::LoopId lastLoopId = 0;

  std::map<const clang::VarDecl *, ir::Expr> places;
  std::set<ir::Variable> fixed;           ///< Never changed once declared.
  std::set<ir::Variable> fileScopeCopies; ///< Helpers see these too.
  std::map<const clang::Expr *, ir::Expr> extents;
  std::map<const clang::OpaqueValueExpr *, ir::Expr> opaqueValues;
  std::map<const clang::LabelDecl *, std::string> labelNames;
  std::vector<const clang::NamedDecl *> inScope;

  size_t nextDirective = 0;
  std::vector<const PlacedLoopDirective *> waiting; ///< For the next loop.
};

} // namespace hmppc::frontend
