#include "Cxx.h"
#include "Importer.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace hmppc::frontend {

using llvm::dyn_cast;

namespace {

const clang::CastExpr *asArrayDecay(const clang::Expr *expr) {
  const auto *cast = dyn_cast<clang::CastExpr>(expr->IgnoreParens());
  return cast && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast : nullptr;
}

/// The variable whose own storage holds `place`, or null.
const clang::VarDecl *ownerOf(const clang::Expr *place) {
  place = place->IgnoreParens();
  if (const auto *cast = dyn_cast<clang::CastExpr>(place))
    return cast->isGLValue() ? ownerOf(cast->getSubExpr()) : nullptr;
  if (const auto *wrapper = dyn_cast<clang::FullExpr>(place))
    return ownerOf(wrapper->getSubExpr());
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(place))
    return unary->getOpcode() == clang::UO_Deref ? nullptr : ownerOf(unary->getSubExpr());
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(place); binary && binary->isGLValue())
    return ownerOf(binary->isCommaOp() ? binary->getRHS() : binary->getLHS());
  if (const auto *member = dyn_cast<clang::MemberExpr>(place)) {
    if (const auto *ofClass = dyn_cast<clang::VarDecl>(member->getMemberDecl()))
      return ofClass->getCanonicalDecl();
    return member->isArrow() ? nullptr : ownerOf(member->getBase());
  }
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(place)) {
    const clang::CastExpr *decay = asArrayDecay(element->getBase());
    return decay ? ownerOf(decay->getSubExpr()) : nullptr;
  }
  const auto *name = dyn_cast<clang::DeclRefExpr>(place);
  const auto *variable = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable ? variable->getCanonicalDecl() : nullptr;
}

class UsageScanner : public clang::ConstDynamicRecursiveASTVisitor {
public:
  Usage usage;

  bool VisitCXXForRangeStmt(const clang::CXXForRangeStmt *loop) override {
    bindsReference(loop->getRangeInit());
    return true;
  }

  bool VisitVarDecl(const clang::VarDecl *variable) override {
    if (variable->getType()->isReferenceType())
      bindsReference(variable->getInit());
    return true;
  }

  bool VisitStmt(const clang::Stmt *stmt) override {
    noteReferences(*stmt);
    if (const auto *binary = dyn_cast<clang::BinaryOperator>(stmt)) {
      if (binary->isAssignmentOp())
        usage.assigned.insert(ownerOf(binary->getLHS()));
    } else if (const auto *unary = dyn_cast<clang::UnaryOperator>(stmt)) {
      if (unary->isIncrementDecrementOp())
        usage.assigned.insert(ownerOf(unary->getSubExpr()));
      else if (unary->getOpcode() == clang::UO_AddrOf)
        usage.addressTaken.insert(ownerOf(unary->getSubExpr()));
    } else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(stmt)) {
      subscripted.insert(asArrayDecay(element->getBase()));
    } else if (const auto *cast = dyn_cast<clang::CastExpr>(stmt)) {
      if (asArrayDecay(cast) && !subscripted.contains(cast))
        usage.addressTaken.insert(ownerOf(cast->getSubExpr()));
    } else if (const auto *call = dyn_cast<clang::CallExpr>(stmt)) {
      const clang::FunctionDecl *callee = call->getDirectCallee();
      if (isPlainAssignment(*call))
        usage.assigned.insert(ownerOf(call->getArg(0)));
      else if (callee && callee->getDefinition() && !isStandardChoice(*call))
        usage.callees.insert(callee->getDefinition());
    } else if (const auto *jump = dyn_cast<clang::GotoStmt>(stmt)) {
      usage.gotos.push_back(jump->getLabel());
    } else if (llvm::isa<clang::SwitchStmt>(stmt)) {
      usage.hasSwitch = true;
    }
    return true;
  }

private:
  void bindsReference(const clang::Stmt *operand) {
    const auto *bound = llvm::dyn_cast_if_present<clang::Expr>(operand);
    if (bound && bound->isGLValue())
      usage.addressTaken.insert(ownerOf(bound));
  }

  /// For a place of which only the value is wanted.
  void reads(const clang::Expr &operand) {
    const auto *choice = dyn_cast<clang::ConditionalOperator>(operand.IgnoreParenImpCasts());
    if (!choice)
      return;
    readChoices.insert(choice);
    reads(*choice->getTrueExpr());
    reads(*choice->getFalseExpr());
  }

  /// In C++, binding a reference takes an address too.
  void noteReferences(const clang::Stmt &stmt) {
    const auto *cast = dyn_cast<clang::CastExpr>(&stmt);
    const auto *construction = dyn_cast<clang::CXXConstructExpr>(&stmt);
    const auto *member = dyn_cast<clang::MemberExpr>(&stmt);
    if (cast && cast->getCastKind() == clang::CK_LValueToRValue) {
      reads(*cast->getSubExpr());
    } else if (const auto *call = dyn_cast<clang::CallExpr>(&stmt)) {
      for (const auto &[position, argument] : llvm::enumerate(call->arguments())) {
        if (mayPassCopy(*call, position))
          reads(*argument);
        else if (!isPlainAssignment(*call))
          bindsReference(argument);
      }
    } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&stmt)) {
      if (!readChoices.contains(choice)) {
        bindsReference(choice->getTrueExpr());
        bindsReference(choice->getFalseExpr());
      }
    } else if (llvm::isa<clang::ReturnStmt, clang::LambdaExpr, clang::InitListExpr>(stmt) ||
               (construction && !construction->getConstructor()->isTrivial()) ||
               (member && llvm::isa<clang::FunctionDecl>(member->getMemberDecl()))) {
      for (const clang::Stmt *child : stmt.children())
        bindsReference(child);
    }
  }

  std::set<const clang::ConditionalOperator *> readChoices;
  std::set<const clang::CastExpr *> subscripted;
};

} // namespace

Usage usageIn(const clang::Stmt &statement) {
  UsageScanner scanner;
  scanner.TraverseStmt(&statement);
  return std::move(scanner.usage);
}

} // namespace hmppc::frontend
