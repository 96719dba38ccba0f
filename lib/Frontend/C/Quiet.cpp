#include "Quiet.h"

#include "Cxx.h"
#include "Importer.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::frontend {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using clang::Stmt;
using directive::HostExpression;
using directive::HostKind;
using directive::Transfer;
using llvm::dyn_cast;
using llvm::isa;

const clang::VarDecl *variableOf(const Expr &expression) {
  const auto *reference = dyn_cast<clang::DeclRefExpr>(expression.IgnoreParens());
  return reference && !reference->refersToEnclosingVariableOrCapture()
             ? dyn_cast<clang::VarDecl>(reference->getDecl())
             : nullptr;
}

/// A directive's expressions are only tokens, so anything like a call or an assignment counts.
bool mayHaveEffects(const std::optional<HostExpression> &expression) {
  if (!expression)
    return false;
  const directive::Token *previous = nullptr;
  for (const directive::Token &token : expression->expanded) {
    llvm::StringRef text = token.text;
    bool assigns = text == "++" || text == "--" ||
                   (text.ends_with("=") && !llvm::is_contained({"==", "!=", "<=", ">="}, text));
    bool calls = text == "(" && previous && previous->text != "sizeof" &&
                 (previous->isWord() || previous->is(")") || previous->is("]"));
    if (assigns || calls)
      return true;
    previous = &token;
  }
  return false;
}

bool mayHaveEffects(const directive::ArgumentProperties &properties) {
  auto inRange = [](const directive::SectionRange &range) {
    return mayHaveEffects(range.first) || mayHaveEffects(range.last) || mayHaveEffects(range.step);
  };
  return mayHaveEffects(properties.address) ||
         llvm::any_of(properties.size, [](const auto &extent) { return mayHaveEffects(extent); }) ||
         (properties.section && (llvm::any_of(properties.section->ranges, inRange) ||
                                 llvm::any_of(properties.section->whole, inRange)));
}

/// Whether a call of the `printf` family has a format that may hold `%n`.
bool mayStoreCount(const Expr &format) {
  const auto *literal = dyn_cast<clang::StringLiteral>(format.IgnoreParenImpCasts());
  if (!literal || !literal->isOrdinary())
    return true;
  for (llvm::StringRef rest = literal->getString(); rest.contains('%'); rest = rest.substr(1)) {
    rest = rest.split('%').second.ltrim("0123456789$#+-'. *IhlqLjzZt");
    if (rest.starts_with("n"))
      return true;
  }
  return false;
}

class QuietFinder {
public:
  QuietFinder(const HostProgram &program, const TokenLog &log) : program(program), log(log) {
    for (const Action &action : program.actions)
      if (!action.is(HostKind::Region))
        for (const Call &call : action.calls)
          offloadedCalls.insert(call.calleeToken);
  }

  bool isAutomatic(const Action &action) const {
    if (!action.is(HostKind::Callsite))
      return false;
    for (unsigned formal = 0; formal < action.label->properties.size(); ++formal)
      if (program.transferOf({action.label, formal}) == Transfer::Auto)
        return true;
    return llvm::any_of(action.arguments, [](const Argument &argument) {
      return argument.properties.transfer == Transfer::Auto;
    });
  }

  void search(const FunctionDecl &function) {
    findTakenAddresses(function.getBody());
    searchWithin(function.getBody());
  }

  QuietStretches stretches;

private:
  TokenIndex indexOf(clang::SourceLocation location) const {
    return log.indexOf(location).value_or(0);
  }

  auto actionsIn(const Stmt &statement) const {
    TokenIndex first = indexOf(statement.getBeginLoc());
    TokenIndex last = indexOf(statement.getEndLoc());
    return llvm::make_filter_range(program.actions, [=](const Action &action) {
      return first <= action.placed->nextToken && action.placed->nextToken <= last;
    });
  }

  void findTakenAddresses(const Stmt *node) { takenAddresses.merge(usageIn(*node).addressTaken); }

  void searchWithin(const Stmt *node) {
    if (!node || isa<clang::LambdaExpr>(node) || actionsIn(*node).empty())
      return;
    bool isBlock = isa<clang::CompoundStmt>(node);
    std::vector<const Stmt *> run;
    for (const Stmt *child : node->children()) {
      if (isBlock && isQuietStatement(*child)) {
        run.push_back(child);
        continue;
      }
      addStretch(std::exchange(run, {}));
      searchWithin(child);
    }
    addStretch(run);
  }

  void addStretch(llvm::ArrayRef<const Stmt *> run) {
    run = run.drop_while([&](const Stmt *statement) { return actionsIn(*statement).empty(); });
    for (const Stmt *statement : run)
      for (const Action &action : actionsIn(*statement))
        if (isAutomatic(action)) {
          stretches.starts.insert(indexOf(run.front()->getBeginLoc()));
          stretches.calls.insert(&action);
        }
  }

  /// Another pragma may let other threads write, or run the statement on another thread.
  bool isQuietStatement(const Stmt &statement) {
    TokenIndex first = indexOf(statement.getBeginLoc());
    TokenIndex last = indexOf(statement.getEndLoc());
    auto isForeign = [&](const Pragma &pragma) {
      return !pragma.isOurs && first <= pragma.nextToken && pragma.nextToken <= last;
    };
    auto isQuietDirective = [&](const Action &action) { return isQuiet(action); };
    return llvm::none_of(log.pragmas, isForeign) &&
           llvm::all_of(actionsIn(statement), isQuietDirective) && isQuiet(&statement);
  }

  bool isQuiet(const Action &action) const {
    std::vector<std::optional<HostExpression>> expressions = {action.directive().condition,
                                                              action.directive().device};
    if (const Group *group = program.groupNamed(action.group))
      llvm::append_values(expressions, group->condition, group->device);
    std::vector<directive::ArgumentProperties> properties;
    if (action.label) {
      llvm::append_values(expressions, action.label->condition, action.label->device);
      properties = action.label->properties;
    }
    for (const Argument &argument : action.arguments) {
      expressions.push_back(argument.data);
      properties.push_back(argument.properties);
    }
    auto hasEffects = [](const auto &item) { return mayHaveEffects(item); };
    return llvm::none_of(expressions, hasEffects) && llvm::none_of(properties, hasEffects);
  }

  bool isRegion(const Stmt &statement) const {
    return llvm::any_of(program.labels, [&](const Label &label) {
      return label.region && label.region->statement == &statement;
    });
  }

  bool isPrivateScalar(const clang::VarDecl *variable) const {
    return variable && variable->hasLocalStorage() && variable->getType()->isScalarType() &&
           !takenAddresses.contains(variable);
  }

  bool isQuiet(const Stmt *node) {
    if (!node || isRegion(*node))
      return true;
    if (!isQuietItself(*node))
      return false;
    llvm::SaveAndRestore inSwitch(isInSwitch, isInSwitch || isa<clang::SwitchStmt>(node));
    return llvm::all_of(node->children(), [&](const Stmt *child) { return isQuiet(child); });
  }

  bool isQuietItself(const Stmt &node) {
    // A volatile or atomic read may be how the program waits for another thread's writes.
    if (const auto *expression = dyn_cast<Expr>(&node);
        expression &&
        (expression->getType().isVolatileQualified() || expression->getType()->isAtomicType()))
      return false;
    if (const auto *binary = dyn_cast<clang::BinaryOperator>(&node))
      return !binary->isAssignmentOp() || isPrivateScalar(variableOf(*binary->getLHS()));
    if (const auto *unary = dyn_cast<clang::UnaryOperator>(&node))
      return !unary->isIncrementDecrementOp() || isPrivateScalar(variableOf(*unary->getSubExpr()));
    if (const auto *call = dyn_cast<clang::CallExpr>(&node))
      return isQuietCall(*call);
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&node))
      return llvm::all_of(declarations->decls(), [&](const clang::Decl *declaration) {
        const auto *variable = dyn_cast<clang::VarDecl>(declaration);
        return !variable || !variable->hasLocalStorage() ||
               (!variable->hasAttr<clang::CleanupAttr>() &&
                (!variable->hasInit() || isPrivateScalar(variable)));
      });
    if (isa<clang::SwitchCase>(node))
      return isInSwitch;
    // Not a label, by which the stretch could be entered, nor a compound literal, which is a write.
    return isa<clang::CompoundStmt, clang::NullStmt, clang::IfStmt, clang::ForStmt,
               clang::WhileStmt, clang::DoStmt, clang::SwitchStmt, clang::BreakStmt,
               clang::ContinueStmt, clang::ReturnStmt, clang::GotoStmt, clang::AttributedStmt,
               clang::DeclRefExpr, clang::IntegerLiteral, clang::FloatingLiteral,
               clang::CharacterLiteral, clang::StringLiteral, clang::PredefinedExpr,
               clang::ParenExpr, clang::CastExpr, clang::ArraySubscriptExpr, clang::MemberExpr,
               clang::ConditionalOperator, clang::UnaryExprOrTypeTraitExpr, clang::ConstantExpr,
               clang::StmtExpr, clang::CXXBoolLiteralExpr, clang::CXXThisExpr>(node);
  }

  bool isQuietCall(const clang::CallExpr &call) {
    const FunctionDecl *callee = call.getDirectCallee();
    // Another function may override a member.
    if (!callee || !callee->getIdentifier() || isa<clang::CXXMemberCallExpr>(call))
      return isAccessor(call);
    if (offloadedCalls.contains(indexOf(call.getCallee()->IgnoreParenImpCasts()->getEndLoc())) ||
        callee->hasAttr<clang::ConstAttr>() || callee->hasAttr<clang::PureAttr>())
      return true;
    if (log.sources().isInSystemHeader(callee->getLocation()) || callee->getBuiltinID())
      return isQuietLibraryCall(call, *callee);
    // Another definition may be linked in place of a weak one.
    const FunctionDecl *definition = callee->getDefinition();
    if (!definition || !definition->getBody() || definition->isWeak())
      return false;
    auto [known, isNew] = quietFunctions.try_emplace(definition, false);
    if (isNew) {
      findTakenAddresses(definition->getBody());
      known->second = isQuietStatement(*definition->getBody());
    }
    return known->second;
  }

  static bool isQuietLibraryCall(const clang::CallExpr &call, const FunctionDecl &callee) {
    llvm::StringRef name = callee.getName();
    if (name == "printf" || name == "fprintf") {
      unsigned format = name == "fprintf";
      return call.getNumArgs() > format && !mayStoreCount(*call.getArg(format));
    }
    unsigned builtin = callee.getBuiltinID();
    return callee.isNoReturn() ||
           llvm::is_contained({"puts", "fputs", "putchar", "fputc", "fflush", "clock"}, name) ||
           (builtin &&
            callee.getASTContext().BuiltinInfo.isConstWithoutErrnoAndExceptions(builtin));
  }

  const HostProgram &program;
  const TokenLog &log;
  std::set<TokenIndex> offloadedCalls;
  std::set<const clang::VarDecl *> takenAddresses;
  std::map<const FunctionDecl *, bool> quietFunctions;
  bool isInSwitch = false;
};

} // namespace

QuietStretches findQuietStretches(const HostProgram &program, const TokenLog &log,
                                  const Outline &outline) {
  // Clang drops statements that it cannot parse, and they may write anything.
  if (outline.hasErrorInUserCode)
    return {};
  QuietFinder finder(program, log);
  llvm::SetVector<const FunctionDecl *> functions;
  for (const Action &action : program.actions)
    if (finder.isAutomatic(action))
      functions.insert(outline.functionAround(action.placed->nextToken)->declaration);
  for (const FunctionDecl *function : functions)
    if (!outline.errorBehind(*function))
      finder.search(*function);
  return std::move(finder.stretches);
}

} // namespace hmppc::frontend
