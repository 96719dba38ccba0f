#include "MistakesFlowBuilder.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::frontend {

using clang::Expr;
using clang::FunctionDecl;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;
using Kind = Step::Kind;

namespace {

/// Past this many steps, the bodies of called functions are no longer laid out.
constexpr size_t stepBudget = 20000;

bool isAddress(const Expr &expression) {
  return expression.getType()->isPointerType() || expression.getType()->isArrayType();
}

llvm::StringRef calleeOf(const Expr &expression) {
  const auto *call = dyn_cast<clang::CallExpr>(expression.IgnoreParenCasts());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() ? callee->getName() : "";
}

bool givesBlankMemory(const Expr &value) {
  return llvm::is_contained({"malloc", "calloc", "aligned_alloc", "memalign"}, calleeOf(value));
}

bool fillsFirstArgument(const clang::CallExpr &call) {
  return llvm::is_contained({"memset", "memcpy", "memmove", "bzero", "fread"}, calleeOf(call));
}

} // namespace

NamedArray FlowBuilder::nameOf(const clang::VarDecl &variable) const {
  auto argument = frames.back().arguments.find(&variable);
  if (argument != frames.back().arguments.end())
    return argument->second.array;
  return {variable.getCanonicalDecl(), {}, variable.getNameAsString()};
}

NamedArray FlowBuilder::nameOf(const Expr &expression) const {
  const Expr *bare = expression.IgnoreParenImpCasts();
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(bare)) {
    const auto *variable = dyn_cast<clang::VarDecl>(reference->getDecl());
    return variable ? nameOf(*variable) : NamedArray();
  }
  const auto *member = dyn_cast<clang::MemberExpr>(bare);
  const auto *field = member ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  NamedArray array = field ? nameOf(*member->getBase()) : NamedArray();
  if (array) {
    array.members.push_back(field);
    array.name += (member->isArrow() ? "->" : ".") + field->getNameAsString();
  }
  return array;
}

FlowBuilder::Place FlowBuilder::placeOf(const Expr &expression) const {
  const Expr *bare = expression.IgnoreParenCasts();
  auto offset = [&](const Expr &base, const Expr &index) {
    Place place = placeOf(base);
    place.mayBeFirst &= mayBeZero(index);
    return place;
  };
  if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(bare))
    return offset(*subscript->getBase(), *subscript->getIdx());
  if (const auto *sum = dyn_cast<clang::BinaryOperator>(bare); sum && sum->isAdditiveOp()) {
    if (!isAddress(*sum))
      return {};
    return isAddress(*sum->getLHS()) ? offset(*sum->getLHS(), *sum->getRHS())
                                     : offset(*sum->getRHS(), *sum->getLHS());
  }
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(bare)) {
    bool keepsArray = unary->getOpcode() == clang::UO_Deref ||
                      unary->getOpcode() == clang::UO_AddrOf || unary->isIncrementDecrementOp();
    return keepsArray ? placeOf(*unary->getSubExpr()) : Place();
  }
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(bare)) {
    auto argument = frames.back().arguments.find(dyn_cast<clang::VarDecl>(reference->getDecl()));
    if (argument != frames.back().arguments.end())
      return argument->second;
  }
  NamedArray array = nameOf(*bare);
  if (const auto *member = dyn_cast<clang::MemberExpr>(bare); member && !array)
    return placeOf(*member->getBase());
  return {array};
}

/// Whether it is zero in the first iteration of the loops around it.
bool FlowBuilder::mayBeZero(const Expr &index) const {
  const Expr *bare = index.IgnoreParenCasts();
  if (const auto *literal = dyn_cast<clang::IntegerLiteral>(bare))
    return literal->getValue().isZero();
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(bare))
    return llvm::is_contained(countersFromZero, reference->getDecl());
  const auto *binary = dyn_cast<clang::BinaryOperator>(bare);
  if (binary && binary->getOpcode() == clang::BO_Add)
    return mayBeZero(*binary->getLHS()) && mayBeZero(*binary->getRHS());
  return binary && binary->getOpcode() == clang::BO_Mul &&
         (mayBeZero(*binary->getLHS()) || mayBeZero(*binary->getRHS()));
}

std::vector<NamedArray> FlowBuilder::variablesOf(const Region &region) const {
  std::vector<NamedArray> variables;
  for (const Capture &capture : region.captures)
    variables.push_back(capture.variable ? nameOf(*capture.variable) : NamedArray());
  return variables;
}

void FlowBuilder::addAccess(Kind kind, const Place &place, clang::SourceLocation location) {
  if (place.array)
    add({.kind = kind,
         .location = locationOf(location),
         .array = place.array,
         .includesFirstElement = place.mayBeFirst});
}

void FlowBuilder::addExpression(const Stmt *expression) {
  if (!expression || isa<clang::UnaryExprOrTypeTraitExpr>(expression))
    return;
  // In C++, what is captured or bound to a reference has another name.
  if (isa<clang::LambdaExpr, clang::CXXConstructExpr, clang::CallExpr>(expression))
    for (const Stmt *child : expression->children())
      if (const auto *bound = llvm::dyn_cast_if_present<Expr>(child);
          bound && (bound->isGLValue() || !isa<clang::CallExpr>(expression)))
        addAccess(Kind::Alias, placeOf(*bound), bound->getBeginLoc());
  if (isa<clang::LambdaExpr>(expression))
    return;
  if (const auto *block = dyn_cast<clang::StmtExpr>(expression))
    return addStatement(block->getSubStmt());
  auto addEither = [&](const Expr *test, const Expr *first, const Expr *second) {
    addExpression(test);
    Ends before = ends;
    addExpression(first);
    Ends afterFirst = std::exchange(ends, before);
    addExpression(second);
    if (ends != afterFirst) {
      llvm::append_range(ends, afterFirst);
      add({});
    }
  };
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(expression))
    return addEither(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
  const auto *binary = dyn_cast<clang::BinaryOperator>(expression);
  if (binary && binary->isLogicalOp())
    return addEither(binary->getLHS(), binary->getRHS(), nullptr);

  for (const Stmt *child : expression->children())
    addExpression(child);
  if (binary && binary->isAssignmentOp()) {
    addAssignment(*binary->getLHS(), binary->getRHS(), binary->isCompoundAssignmentOp());
  } else if (const auto *unary = dyn_cast<clang::UnaryOperator>(expression)) {
    if (unary->isIncrementDecrementOp())
      addAssignment(*unary->getSubExpr(), nullptr, /*reads=*/true);
  } else if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(expression)) {
    if (cast->getCastKind() == clang::CK_LValueToRValue && !isAddress(*cast) && !nameOf(*cast))
      addAccess(Kind::Read, placeOf(*cast), cast->getBeginLoc());
  } else if (const auto *list = dyn_cast<clang::InitListExpr>(expression)) {
    for (const Expr *item : list->inits())
      if (item)
        addAlias(*item);
  } else if (const auto *call = dyn_cast<clang::CallExpr>(expression)) {
    addCall(*call);
  }
}

void FlowBuilder::addAlias(const Expr &value) {
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(value.IgnoreParenCasts())) {
    addAlias(*choice->getTrueExpr());
    addAlias(*choice->getFalseExpr());
  } else if (isAddress(value) || value.getType()->isRecordType()) {
    addAccess(Kind::Alias, placeOf(value), value.getBeginLoc());
  }
}

void FlowBuilder::addDeclaration(const clang::VarDecl &variable) {
  const Expr *value = variable.getInit();
  addExpression(value);
  if (variable.getType()->isArithmeticType())
    return;
  if (value && variable.getType()->isReferenceType())
    addAccess(Kind::Alias, placeOf(*value), value->getBeginLoc());
  else if (value)
    addAlias(*value);
  bool startsBlank = variable.hasLocalStorage() || (flow.isMain && !variable.hasExternalStorage());
  if (startsBlank)
    flow.blank.push_back(variable.getCanonicalDecl());
  if (value && !givesBlankMemory(*value))
    addAccess(Kind::Repoint, {{variable.getCanonicalDecl()}}, variable.getLocation());
}

void FlowBuilder::addAssignment(const Expr &target, const Expr *value, bool reads) {
  if (value)
    addAlias(*value);
  if (!nameOf(target)) {
    if (reads)
      addAccess(Kind::Read, placeOf(target), target.getBeginLoc());
    return addAccess(Kind::Write, placeOf(target), target.getBeginLoc());
  }
  if (target.getType()->isArithmeticType() || (value && givesBlankMemory(*value)))
    return;
  // A called function that moves its own pointer leaves the caller's alone.
  if (const auto *reference = dyn_cast<clang::DeclRefExpr>(target.IgnoreParens())) {
    auto argument = frames.back().arguments.find(dyn_cast<clang::VarDecl>(reference->getDecl()));
    if (argument != frames.back().arguments.end()) {
      addAccess(Kind::Alias, argument->second, target.getBeginLoc());
      if (reads)
        argument->second.mayBeFirst = false;
      else
        frames.back().arguments.erase(argument);
      return;
    }
  }
  addAccess(Kind::Repoint, {nameOf(target)}, target.getBeginLoc());
}

void FlowBuilder::addCall(const clang::CallExpr &call) {
  auto callsite = callsites.find(indexOf(call.getCallee()->IgnoreParenImpCasts()->getEndLoc()));
  if (callsite != callsites.end()) {
    for (const Expr *actual : call.arguments()) {
      Place place = isAddress(*actual) ? placeOf(*actual) : Place();
      flow.steps[callsite->second].actuals.push_back(place.mayBeFirst ? place.array : NamedArray());
    }
    callsites.erase(callsite);
    return;
  }

  const FunctionDecl *callee = call.getDirectCallee();
  const FunctionDecl *definition = callee ? callee->getDefinition() : nullptr;
  if (!definition || !definition->getBody() || flow.steps.size() > stepBudget ||
      log.sources().isInSystemHeader(definition->getLocation()) ||
      llvm::any_of(frames, [&](const Frame &frame) { return frame.function == definition; }))
    return addOpaqueCall(call);

  Frame frame{.function = definition, .call = locationOf(call.getBeginLoc())};
  for (auto [formal, actual] : llvm::zip(definition->parameters(), call.arguments())) {
    Place place = isAddress(*actual) ? placeOf(*actual) : Place();
    if (place.array && formal->getType()->isPointerType() &&
        !formal->getType()->getPointeeType()->isPointerType())
      frame.arguments[formal] = place;
    else if (!actual->getType()->isArithmeticType())
      addAccess(Kind::Repoint, placeOf(*actual), actual->getBeginLoc());
  }
  llvm::SaveAndRestore outer(enclosing);
  addBody(std::move(frame), *definition->getBody());
}

void FlowBuilder::addOpaqueCall(const clang::CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  bool isLibrary =
      callee && (callee->getBuiltinID() || log.sources().isInSystemHeader(callee->getLocation()));
  bool isCodelet = llvm::any_of(
      program.labels, [&](const Label &label) { return label.signature.name == calleeOf(call); });
  // The functions of hmpp.h hand out a buffer.
  if (!callee || (callee->hasBody() && !isLibrary) || calleeOf(call).starts_with("hmpp_"))
    add({.kind = Kind::UnseenCall});
  else if (!isLibrary && !isCodelet)
    add({.kind = Kind::ForeignCall});

  for (auto [index, actual] : llvm::enumerate(call.arguments())) {
    if (!actual->getType()->isPointerType())
      continue;
    clang::QualType target = actual->getType()->getPointeeType();
    Kind kind = Kind::MayWrite;
    if (target->isPointerType())
      kind = Kind::Repoint;
    else if (index == 0 && fillsFirstArgument(call))
      kind = Kind::Write;
    else if (target.isConstant(frames.back().function->getASTContext()))
      kind = Kind::Read;
    addAccess(kind, placeOf(*actual), call.getBeginLoc());
  }
  if (callee && callee->isNoReturn())
    ends.clear();
}

} // namespace hmppc::frontend
