#include "Signature.h"

#include "Import.h"
#include "TokenLog.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace hmppc::frontend {
namespace {

using clang::ASTContext;
using clang::FunctionDecl;
using clang::QualType;

std::string spell(QualType type, const ASTContext &context) {
  if (const auto *enumeration = type->getAsEnumDecl(); enumeration && enumeration->isComplete())
    type = enumeration->getIntegerType();
  clang::PrintingPolicy policy(context.getLangOpts());
  std::string text = type.getUnqualifiedType().getAsString(policy);
  // A typedef may be out of scope where the text goes, and `typeof` is not always a keyword.
  if (type->isArithmeticType() || llvm::StringRef(text).contains("typeof"))
    text = type.getCanonicalType().getUnqualifiedType().getAsString(policy);
  return text.find_first_of("([") == std::string::npos ? text : "__typeof__(" + text + ")";
}

int64_t bytesOf(QualType type, const ASTContext &context) {
  return type->isIncompleteType() ? 1 : context.getTypeSizeInChars(type).getQuantity();
}

Parameter parameterOfType(QualType type, const ASTContext &context) {
  Parameter result{.isArray = type->isPointerType() && !type->isFunctionPointerType()};
  if (!result.isArray) {
    result.elementBytes = bytesOf(type, context);
    result.isRecord = type->isRecordType();
    result.passedType = result.exactType = spell(type, context);
    return result;
  }
  QualType element = context.getBaseElementType(type->getPointeeType());
  result.elementBytes = bytesOf(element, context);
  result.passedType = std::string(element.isConstQualified() ? "const " : "") +
                      (element.isVolatileQualified() ? "volatile " : "") + "void *";
  result.exactType = type->isVariablyModifiedType() ? result.passedType : spell(type, context);
  return result;
}

void addNames(const FunctionDecl &function, llvm::StringMap<unsigned> &names) {
  for (auto [index, parameter] : llvm::enumerate(function.parameters()))
    if (parameter->getIdentifier())
      names.try_emplace(parameter->getName(), index);
}

directive::Tokens literal(uint64_t value) {
  return {{directive::Token::Kind::Number, std::to_string(value)}};
}

std::optional<SizeFormula> declaredSize(const FunctionDecl &function, unsigned index,
                                        const TokenLog &log) {
  const ASTContext &context = function.getASTContext();
  SizeFormula size;
  for (const auto *array = context.getAsArrayType(function.getParamDecl(index)->getOriginalType());
       array; array = context.getAsArrayType(array->getElementType())) {
    if (const auto *constant = llvm::dyn_cast<clang::ConstantArrayType>(array)) {
      size.extents.push_back(literal(constant->getZExtSize()));
      continue;
    }
    const auto *variable = llvm::dyn_cast<clang::VariableArrayType>(array);
    const clang::Expr *extent = variable ? variable->getSizeExpr() : nullptr;
    if (!extent || extent->HasSideEffects(context, /*IncludePossibleEffects=*/false))
      return std::nullopt;
    size.extents.push_back(log.expression(extent->getSourceRange()).expanded);
    if (size.extents.back().empty())
      return std::nullopt;
  }
  if (size.extents.empty())
    return std::nullopt;
  addNames(function, size.formals);
  return size;
}

Rows rowsOf(const clang::ParmVarDecl &parameter) {
  const ASTContext &context = parameter.getASTContext();
  QualType row = parameter.getType()->getPointeeType();
  if (row.isNull() || !row->isConstantArrayType() || row->isVariablyModifiedType())
    return {};
  Rows rows{.rank = 1, .elements = 1};
  for (const auto *array = context.getAsConstantArrayType(row); array;
       array = context.getAsConstantArrayType(array->getElementType())) {
    ++rows.rank;
    rows.elements *= array->getSExtSize();
  }
  if (const auto *whole = context.getAsConstantArrayType(parameter.getOriginalType()))
    rows.allElements = whole->getSExtSize() * rows.elements;
  return rows;
}

bool statesFormals(const FunctionDecl &function) {
  return function.hasWrittenPrototype() || function.getNumParams() > 0 ||
         function.isThisDeclarationADefinition();
}

/// The declarations that state the formals, the one to believe first.
std::vector<const FunctionDecl *> declarationsOf(const FunctionDecl &annotated) {
  std::vector<const FunctionDecl *> all = {&annotated};
  if (const FunctionDecl *definition = annotated.getDefinition())
    all.insert(all.begin(), definition);
  llvm::append_range(all, annotated.redecls());
  llvm::erase_if(all, [](const FunctionDecl *function) { return !statesFormals(*function); });
  if (!all.empty()) {
    unsigned count = all.front()->getNumParams();
    llvm::erase_if(all, [&](const FunctionDecl *other) { return other->getNumParams() != count; });
  }
  return all;
}

/// Other files know only what an old-style definition's formal is promoted to.
QualType typeSeenByOtherFiles(const FunctionDecl &definition, unsigned index) {
  const ASTContext &context = definition.getASTContext();
  QualType type = definition.getParamDecl(index)->getType();
  if (const auto *prototype = definition.getType()->getAs<clang::FunctionProtoType>())
    return prototype->getParamType(index);
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float))
    return context.DoubleTy;
  return context.isPromotableIntegerType(type) ? context.getPromotedIntegerType(type) : type;
}

} // namespace

Signature signatureOf(const FunctionDecl &annotated, const TokenLog &log) {
  const ASTContext &context = annotated.getASTContext();
  QualType result = annotated.getReturnType();
  Signature signature{.name = annotated.getNameAsString(),
                      .resultType = result->isVoidType() ? "void" : spell(result, context),
                      .resultBytes = result->isVoidType() ? 0 : bytesOf(result, context),
                      .isStatic = !annotated.isExternallyVisible(),
                      .definition = annotated.getDefinition()};
  signature.isDeclaredAtFileScope = llvm::any_of(annotated.redecls(), [](const FunctionDecl *f) {
    return !f->isLocalExternDecl() && !f->isImplicit();
  });
  std::vector<const FunctionDecl *> declarations = declarationsOf(annotated);
  if (declarations.empty())
    return signature;

  const FunctionDecl &best = *declarations.front();
  const FunctionDecl &named = llvm::is_contained(declarations, &annotated) ? annotated : best;
  signature.areFormalsKnown = true;
  signature.isVariadic = best.isVariadic();
  addNames(named, signature.formalsByName);
  for (const FunctionDecl *other : declarations)
    addNames(*other, signature.formalsByName);

  bool isCalledFromOtherFiles = signature.definition && &annotated != &best && !signature.isStatic;
  for (auto [index, declared] : llvm::enumerate(best.parameters())) {
    QualType type =
        isCalledFromOtherFiles ? typeSeenByOtherFiles(best, index) : declared->getType();
    Parameter formal = parameterOfType(type, context);
    formal.name = named.getParamDecl(index)->getNameAsString();
    if (formal.name.empty())
      formal.name = declared->getNameAsString();
    formal.location = locate(declared->getLocation(), log.sources());
    formal.rows = rowsOf(*declared);
    formal.isUsed = !signature.definition || declared->isReferenced();
    for (const FunctionDecl *other : declarations)
      if (!formal.declaredSize)
        formal.declaredSize = declaredSize(*other, index, log);
    if (!formal.isArray && formal.passedType != spell(declared->getType(), context))
      signature.refusal = {formal.location, "callers in other files pass '" + formal.name +
                                                "' as '" + formal.passedType +
                                                "'; define the function with a prototype"};
    signature.formals.push_back(std::move(formal));
  }
  return signature;
}

Parameter parameterFor(const clang::Expr &actual, const FunctionDecl &callee) {
  return parameterOfType(actual.getType(), callee.getASTContext());
}

std::variant<Parameter, Refusal> hiddenParameter(const clang::VarDecl &variable, bool isArray) {
  const ASTContext &context = variable.getASTContext();
  QualType type = variable.getMostRecentDecl()->getType();
  Parameter result{.name = variable.getNameAsString(),
                   .location = locate(variable.getLocation(), context.getSourceManager()),
                   .isArray = isArray,
                   .isConstant = type.isConstant(context)};
  auto refuse = [&](const std::string &why) {
    return Refusal{result.location, "the variable '" + result.name + "' " + why};
  };
  if (llvm::none_of(variable.redecls(), [](auto *other) { return !other->isLocalVarDecl(); }))
    return refuse("is not declared at file scope");
  if (type->isIncompleteType())
    return refuse("has no size in this file");
  if (variable.getTLSKind() != clang::VarDecl::TLS_None)
    return refuse("is thread-local");

  result.elementBytes = bytesOf(isArray ? context.getBaseElementType(type) : type, context);
  if (isArray)
    result.declaredSize = {
        {literal(bytesOf(type, context) / std::max<int64_t>(result.elementBytes, 1))}};
  return result;
}

} // namespace hmppc::frontend
