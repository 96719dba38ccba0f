#include "Cxx.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

#include <set>

namespace hmppc::frontend {

using clang::QualType;
using llvm::dyn_cast;

namespace {

constexpr int64_t largestConstantByValue = 256;

bool isPlainData(QualType type, const clang::ASTContext &context,
                 std::set<const clang::Decl *> &seen) {
  if (type->isDependentType() || type->isMemberPointerType())
    return false;
  type = context.getBaseElementType(type);
  if (type->isPointerType() || type->isReferenceType())
    return isPlainData(type->getPointeeType(), context, seen);
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || !seen.insert(record).second)
    return true;
  return record->isTriviallyCopyable() && record->getNumBases() == 0 && !record->isLambda() &&
         !record->isInStdNamespace() &&
         llvm::all_of(record->fields(), [&](const clang::FieldDecl *field) {
           // A pointer member matters only if the body follows it.
           return !field->getType()->isReferenceType() &&
                  (field->getType()->isPointerType() ||
                   isPlainData(field->getType(), context, seen));
         });
}

bool isNamedOneOf(const clang::FunctionDecl &function, llvm::ArrayRef<llvm::StringRef> names) {
  return llvm::is_contained(names, function.getNameAsString());
}

} // namespace

QualType objectTypeOf(const clang::VarDecl &variable) {
  return variable.getType().getNonReferenceType();
}

bool isPlainData(QualType type, const clang::ASTContext &context) {
  std::set<const clang::Decl *> seen;
  return isPlainData(type, context, seen);
}

bool isPassedByAddress(QualType type, const clang::ASTContext &context) {
  if (!type->isReferenceType())
    return false;
  const QualType object = type->getPointeeType();
  return !object.isConstQualified() || object->isArrayType() || object->isIncompleteType() ||
         context.getTypeSizeInChars(object).getQuantity() > largestConstantByValue;
}

bool isStandardChoice(const clang::CallExpr &call) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  return callee && callee->isInStdNamespace() && call.getType()->isRealType() &&
         (call.getNumArgs() == 2 ? isNamedOneOf(*callee, {"min", "max"})
                                 : call.getNumArgs() == 3 && isNamedOneOf(*callee, {"clamp"})) &&
         call.getArg(0)->getType()->isRealType();
}

bool isPlainAssignment(const clang::CallExpr &call) {
  const auto *method = llvm::dyn_cast_if_present<clang::CXXMethodDecl>(call.getDirectCallee());
  return llvm::isa<clang::CXXOperatorCallExpr>(call) && method && method->isTrivial() &&
         method->getOverloadedOperator() == clang::OO_Equal;
}

bool mayPassCopy(const clang::CallExpr &call, unsigned position) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  if (isStandardChoice(call))
    return true;
  if (!callee || llvm::isa<clang::CXXMethodDecl>(callee) || position >= callee->getNumParams())
    return false;
  const QualType object = callee->getParamDecl(position)->getType().getNonReferenceType();
  const QualType result = callee->getReturnType();
  return object.isConstQualified() && !object->isArrayType() && !result->isPointerType() &&
         !result->isReferenceType() && isPlainData(result, callee->getASTContext());
}

bool isAccessor(const clang::CallExpr &call) {
  const auto *method = llvm::dyn_cast_if_present<clang::CXXMethodDecl>(call.getDirectCallee());
  return method && method->getParent()->isInStdNamespace() &&
         llvm::is_contained({"vector", "array", "valarray", "span", "unique_ptr", "shared_ptr"},
                            method->getParent()->getName()) &&
         isNamedOneOf(*method, {"data", "size", "empty", "get", "front", "back", "operator[]"});
}

bool mayHaveEffects(const clang::Expr &expression, const clang::ASTContext &context) {
  if (!expression.HasSideEffects(context))
    return false;
  const auto *call = dyn_cast<clang::CallExpr>(&expression);
  if (expression.HasSideEffects(context, /*IncludePossibleEffects=*/false) ||
      expression.getType().isVolatileQualified() || (call && !isAccessor(*call)) ||
      llvm::isa<clang::CXXConstructExpr, clang::StmtExpr>(expression) ||
      expression.children().empty())
    return true;
  return llvm::any_of(expression.children(), [&](const clang::Stmt *child) {
    const auto *operand = llvm::dyn_cast_if_present<clang::Expr>(child);
    return !operand || mayHaveEffects(*operand, context);
  });
}

std::vector<const clang::NamedDecl *> lookUpAround(const clang::FunctionDecl &function,
                                                   const std::string &name) {
  llvm::SetVector<const clang::DeclContext *> scopes;
  size_t searched = 0;
  std::vector<const clang::NamedDecl *> found;
  for (const clang::DeclContext *outer = function.getParent(); outer; outer = outer->getParent()) {
    if (outer->isFileContext() || outer->isRecord())
      scopes.insert(outer);
    for (; searched < scopes.size(); ++searched) {
      const clang::DeclContext *scope = scopes[searched];
      llvm::append_range(found, scope->lookup(&function.getASTContext().Idents.get(name)));
      // An anonymous namespace is among those that are used.
      for (const clang::UsingDirectiveDecl *use : scope->using_directives())
        scopes.insert(use->getNominatedNamespace());
    }
  }
  return found;
}

bool isNameableAnywhere(const clang::VarDecl &variable) {
  if (variable.getType()->isReferenceType() ||
      llvm::isa<clang::VarTemplateSpecializationDecl>(variable))
    return false;
  for (const clang::Decl *part = &variable; part->getDeclContext()->isRecord();
       part = llvm::cast<clang::Decl>(part->getDeclContext()))
    if (part->getAccess() != clang::AS_public)
      return false;
  return true;
}

std::string qualifierOf(const clang::NamedDecl &declaration) {
  if (!declaration.getASTContext().getLangOpts().CPlusPlus)
    return "";
  clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string text = "::";
  llvm::raw_string_ostream stream(text);
  declaration.printNestedNameSpecifier(stream, policy);
  return text;
}

} // namespace hmppc::frontend
