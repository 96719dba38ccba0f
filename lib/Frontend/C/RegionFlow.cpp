#include "RegionFlow.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>
#include <set>

namespace hmppc::frontend {

using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;
using llvm::isa;

namespace {

/// As C++ allows: `if (int n = f())`.
bool declaresInHeader(const Stmt &statement) {
  if (const auto *choice = dyn_cast<clang::IfStmt>(&statement))
    return choice->getInit() || choice->getConditionVariable() || choice->isConsteval();
  if (const auto *choice = dyn_cast<clang::SwitchStmt>(&statement))
    return choice->getInit() || choice->getConditionVariable();
  if (const auto *loop = dyn_cast<clang::ForStmt>(&statement))
    return loop->getConditionVariable();
  const auto *loop = dyn_cast<clang::WhileStmt>(&statement);
  return loop && loop->getConditionVariable();
}

class NameFinder : public clang::ConstDynamicRecursiveASTVisitor {
public:
  const clang::ASTContext *context = nullptr; ///< Set to leave out code that can never run.
  const Stmt *skipped = nullptr;
  llvm::SetVector<const VarDecl *> variables;
  llvm::SetVector<const clang::TypedefNameDecl *> types;
  std::set<const clang::Decl *> declared;

  bool TraverseStmt(const Stmt *statement) override {
    if (statement == skipped)
      return true;
    const auto *choice = llvm::dyn_cast_if_present<clang::IfStmt>(statement);
    bool truth = false;
    if (context && choice && !declaresInHeader(*choice) && !choice->getCond()->containsErrors() &&
        !choice->getCond()->HasSideEffects(*context) &&
        choice->getCond()->EvaluateAsBooleanCondition(truth, *context) &&
        !hasJumpTarget(truth ? choice->getElse() : choice->getThen()))
      return TraverseStmt(truth ? choice->getThen() : choice->getElse());
    return clang::ConstDynamicRecursiveASTVisitor::TraverseStmt(statement);
  }

  bool VisitDeclRefExpr(const clang::DeclRefExpr *name) override {
    const auto *variable = dyn_cast<VarDecl>(name->getDecl());
    // A constant of C++ may have no storage.
    const bool isFolded =
        name->isNonOdrUse() == clang::NOUR_Constant && name->getType()->isRealType();
    if (variable && !(isFolded && variable->getASTContext().getLangOpts().CPlusPlus))
      variables.insert(variable->getCanonicalDecl());
    return true;
  }

  bool VisitMemberExpr(const clang::MemberExpr *member) override {
    if (const auto *ofClass = dyn_cast<VarDecl>(member->getMemberDecl());
        ofClass && member->isNonOdrUse() != clang::NOUR_Constant)
      variables.insert(ofClass->getCanonicalDecl());
    return true;
  }

  bool VisitTypedefType(const clang::TypedefType *type) override {
    types.insert(type->getDecl());
    return true;
  }

  bool VisitDecl(const clang::Decl *declaration) override {
    if (!declaration->isLocalExternDecl())
      declared.insert(declaration);
    return true;
  }
};

bool names(const Stmt *statement, const VarDecl &variable, const Stmt *skipped = nullptr) {
  NameFinder finder;
  finder.skipped = skipped;
  finder.TraverseStmt(statement);
  return finder.variables.contains(&variable);
}

/// Parents first. `visit` says whether to go on into the children.
void walk(const Stmt *statement, llvm::function_ref<bool(const Stmt &)> visit) {
  if (statement && visit(*statement))
    for (const Stmt *child : statement->children())
      walk(child, visit);
}

bool isLoop(const Stmt &statement) {
  return isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(statement);
}

/// Works backwards through the text: is the variable's value needed here?
class Liveness {
public:
  Liveness(const VarDecl &variable, const Stmt &region, Caution caution)
      : variable(variable), region(region), caution(caution) {}

  std::optional<bool> afterRegion; ///< Nothing if the region is where this does not look.
  /// The labels that a `goto` is followed to, with what is known of them so far.
  std::map<const Stmt *, bool> atLabels;

  bool before(const Stmt *statement, bool after) {
    if (!statement)
      return after;
    if (statement != &region)
      return beforePart(*statement, after);
    afterRegion = afterRegion.value_or(false) || after;
    llvm::SaveAndRestore inside(caution, Caution());
    return beforePart(*statement, after);
  }

private:
  bool beforePart(const Stmt &statement, bool after) {
    if (declaresInHeader(statement))
      return beforeExpression(statement, after);
    if (const auto *block = dyn_cast<clang::CompoundStmt>(&statement)) {
      for (const Stmt *child : llvm::reverse(block->body()))
        after = before(child, after);
      return after;
    }
    if (const auto *choice = dyn_cast<clang::IfStmt>(&statement)) {
      bool first = before(choice->getThen(), after);
      bool second = before(choice->getElse(), after);
      return before(choice->getCond(), first || second);
    }
    if (const auto *loop = dyn_cast<clang::ForStmt>(&statement))
      return before(loop->getInit(),
                    beforeLoop(loop->getCond(), loop->getBody(), loop->getInc(), after).atTest);
    if (const auto *loop = dyn_cast<clang::WhileStmt>(&statement))
      return beforeLoop(loop->getCond(), loop->getBody(), nullptr, after).atTest;
    if (const auto *loop = dyn_cast<clang::DoStmt>(&statement))
      return beforeLoop(loop->getCond(), loop->getBody(), nullptr, after).atBody;
    if (const auto *choice = dyn_cast<clang::SwitchStmt>(&statement)) {
      llvm::SaveAndRestore exit(atBreak, after);
      llvm::SaveAndRestore entry(atSomeCase, after);
      before(choice->getBody(), after);
      return before(choice->getCond(), atSomeCase);
    }
    if (const auto *entry = dyn_cast<clang::SwitchCase>(&statement)) {
      bool isLive = before(entry->getSubStmt(), after);
      atSomeCase |= isLive;
      return isLive;
    }
    if (const auto *label = dyn_cast<clang::LabelStmt>(&statement)) {
      bool isLive = before(label->getSubStmt(), after);
      if (atLabels.contains(label))
        atLabels[label] |= isLive;
      return isLive;
    }
    if (const auto *marked = dyn_cast<clang::AttributedStmt>(&statement))
      return before(marked->getSubStmt(), after);
    if (isa<clang::BreakStmt, clang::ContinueStmt>(statement))
      return isa<clang::BreakStmt>(statement) ? atBreak : atContinue;
    if (const auto *jump = dyn_cast<clang::GotoStmt>(&statement)) {
      auto target = atLabels.find(jump->getLabel()->getStmt());
      return target == atLabels.end() ? caution.followsGotos : target->second;
    }
    if (const auto *exit = dyn_cast<clang::ReturnStmt>(&statement))
      return before(exit->getRetValue(), false);
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&statement))
      if (variable.hasLocalStorage() && llvm::is_contained(declarations->decls(), &variable))
        return false;
    return beforeExpression(statement, after);
  }

  bool beforeExpression(const Stmt &statement, bool after) {
    const auto *expression = dyn_cast<clang::Expr>(&statement);
    const auto *operation =
        expression ? dyn_cast<clang::BinaryOperator>(expression->IgnoreParenCasts()) : nullptr;
    if (operation && operation->isCommaOp())
      return before(operation->getLHS(), before(operation->getRHS(), after));
    if (operation && operation->getOpcode() == clang::BO_Assign) {
      const auto *target = dyn_cast<clang::DeclRefExpr>(operation->getLHS()->IgnoreParens());
      bool isStore = target && target->getDecl()->getCanonicalDecl() == &variable;
      if (isStore)
        return before(operation->getRHS(), after && !caution.trustsStores);
      if (!names(operation->getLHS(), variable) && !mayJump(*operation->getLHS()))
        return before(operation->getRHS(), after);
    }
    return after || names(&statement, variable) || mayJump(statement);
  }

  /// As a statement expression or assembly may.
  static bool mayJump(const Stmt &statement) {
    bool found = false;
    walk(&statement, [&](const Stmt &part) {
      found |= isa<clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt, clang::IndirectGotoStmt,
                   clang::AsmStmt>(part);
      return !found;
    });
    return found;
  }

  struct InLoop {
    bool atTest = false;
    bool atBody = false;
  };

  InLoop beforeLoop(const Stmt *test, const Stmt *body, const Stmt *advance, bool after) {
    llvm::SaveAndRestore exit(atBreak, after);
    InLoop live;
    for (bool assumed : {false, true}) {
      llvm::SaveAndRestore next(atContinue, before(advance, assumed));
      live.atBody = before(body, atContinue);
      live.atTest = before(test, live.atBody || (after && test));
      if (!live.atTest)
        break;
    }
    return live;
  }

  const VarDecl &variable;
  const Stmt &region;
  Caution caution;
  bool atBreak = true;
  bool atContinue = true;
  bool atSomeCase = false;
};

/// The first `break`, `continue` or `case` that belongs to a statement around `statement`.
template <class Kind> const Stmt *firstUnbound(const Stmt &statement) {
  const Stmt *found = nullptr;
  walk(&statement, [&](const Stmt &part) {
    if (!found && isa<Kind>(part))
      found = &part;
    if (isa<clang::SwitchStmt>(part))
      return std::is_same_v<Kind, clang::ContinueStmt>;
    return !isLoop(part) || std::is_same_v<Kind, clang::SwitchCase>;
  });
  return found;
}

} // namespace

bool hasJumpTarget(const clang::Stmt *stmt) {
  return stmt && (llvm::isa<clang::LabelStmt, clang::SwitchCase>(stmt) ||
                  llvm::any_of(stmt->children(), hasJumpTarget));
}

OuterNames outerNamesIn(const Stmt &statement, const clang::ASTContext &context) {
  NameFinder finder;
  finder.context = &context;
  finder.TraverseStmt(&statement);
  auto isOuter = [&](const clang::Decl *named) { return !finder.declared.contains(named); };
  OuterNames result;
  llvm::copy_if(finder.variables, std::back_inserter(result.variables), isOuter);
  llvm::copy_if(finder.types, std::back_inserter(result.types), isOuter);
  return result;
}

bool isNamedOutside(const VarDecl &variable, const Stmt &region, const Stmt &body) {
  return names(&body, variable, &region);
}

bool isLiveInto(const VarDecl &variable, const Stmt &region) {
  Liveness liveness(variable, region, {});
  walk(&region, [&](const Stmt &part) {
    if (isa<clang::LabelStmt>(part))
      liveness.atLabels[&part] = false;
    // `Liveness` does not look into these.
    return !isa<clang::Expr, clang::DeclStmt, clang::CXXTryStmt, clang::CXXForRangeStmt>(part) &&
           !declaresInHeader(part);
  });
  while (true) {
    const std::map<const Stmt *, bool> assumed = liveness.atLabels;
    const bool isLive = liveness.before(&region, false);
    if (isLive || liveness.atLabels == assumed)
      return isLive;
  }
}

bool isLiveAfter(const VarDecl &variable, const Stmt &region, const Stmt &body, Caution caution) {
  Liveness liveness(variable, region, caution);
  liveness.before(&body, false);
  return liveness.afterRegion.value_or(true);
}

Jumps jumpsAcross(const Stmt &region, const Stmt &body) {
  std::set<const Stmt *> labels;
  walk(&region, [&](const Stmt &part) {
    if (isa<clang::LabelStmt>(part))
      labels.insert(&part);
    return true;
  });

  Jumps jumps{firstUnbound<clang::SwitchCase>(region), firstUnbound<clang::BreakStmt>(region)};
  if (!jumps.outwards)
    jumps.outwards = firstUnbound<clang::ContinueStmt>(region);
  walk(&region, [&](const Stmt &part) {
    const auto *jump = dyn_cast<clang::GotoStmt>(&part);
    if (!jumps.outwards && (isa<clang::ReturnStmt, clang::IndirectGotoStmt>(part) ||
                            (jump && !labels.contains(jump->getLabel()->getStmt()))))
      jumps.outwards = &part;
    return !isa<clang::LambdaExpr>(part);
  });
  walk(&body, [&](const Stmt &part) {
    const clang::LabelDecl *target = nullptr;
    if (const auto *jump = dyn_cast<clang::GotoStmt>(&part))
      target = jump->getLabel();
    else if (const auto *address = dyn_cast<clang::AddrLabelExpr>(&part))
      target = address->getLabel();
    if (target && labels.contains(target->getStmt()))
      jumps.inwards = target->getStmt();
    return &part != &region;
  });
  return jumps;
}

} // namespace hmppc::frontend
