#include "Signature.h"

#include "Cxx.h"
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
  if (context.getLangOpts().CPlusPlus)
    text = qualifiedNameOf(type.getUnqualifiedType(), context);
  return text.find_first_of("([") == std::string::npos ? text : "__typeof__(" + text + ")";
}

std::string canonicalName(QualType type) {
  return type.getCanonicalType().getUnqualifiedType().getAsString();
}

int64_t bytesOf(QualType type, const ASTContext &context) {
  return type->isIncompleteType() ? 1 : context.getTypeSizeInChars(type).getQuantity();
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

Parameter referenceParameter(QualType type, const ASTContext &context) {
  QualType object = type.getNonReferenceType();
  if (!isPassedByAddress(type, context)) {
    Parameter value = parameterOfType(object, context);
    value.isInPlace = !value.isArray;
    return value;
  }
  Parameter result = parameterOfType(object->isArrayType() ? context.getDecayedType(object)
                                                           : context.getPointerType(object),
                                     context);
  result.isReference = !object->isArrayType();
  result.declaredSize = constantSizeOf(object, context);
  return result;
}

} // namespace

Parameter parameterOfType(QualType type, const ASTContext &context) {
  Parameter result{.isArray = type->isPointerType() && !type->isFunctionPointerType()};
  result.tableRank = tableRankOf(type) <= maximumRank ? tableRankOf(type) : 0;
  result.holdsPointers = holdsPointers(
      result.tableRank > 0
          ? elementOfTable(type)
          : context.getBaseElementType(result.isArray ? type->getPointeeType() : type));
  if (!result.isArray) {
    result.elementBytes = bytesOf(type, context);
    result.elementType = canonicalName(type);
    result.isInteger = type->isIntegerType();
    result.isRecord = type->isRecordType();
    result.passedType = result.exactType = spell(type, context);
    return result;
  }
  QualType element = context.getBaseElementType(type->getPointeeType());
  result.elementBytes = bytesOf(result.tableRank > 0 ? elementOfTable(type) : element, context);
  result.elementType = canonicalName(element);
  result.passedType = std::string(element.isConstQualified() ? "const " : "") +
                      (element.isVolatileQualified() ? "volatile " : "") + "void *";
  result.exactType = type->isVariablyModifiedType() ? result.passedType : spell(type, context);
  return result;
}

Rows rowsOf(QualType pointerOrArray, const ASTContext &context) {
  const clang::ArrayType *whole = context.getAsArrayType(pointerOrArray);
  QualType row = whole ? whole->getElementType() : pointerOrArray->getPointeeType();
  if (row.isNull() || !row->isConstantArrayType() || row->isVariablyModifiedType())
    return {};
  Rows rows{.rank = 1, .elements = 1};
  for (const auto *array = context.getAsConstantArrayType(row); array;
       array = context.getAsConstantArrayType(array->getElementType())) {
    ++rows.rank;
    rows.elements *= array->getSExtSize();
    rows.extents.push_back(array->getSExtSize());
  }
  if (const auto *constant = context.getAsConstantArrayType(pointerOrArray))
    rows.allElements = constant->getSExtSize() * rows.elements;
  return rows;
}

SizeFormula constantSizeOf(QualType type, const ASTContext &context) {
  SizeFormula size;
  for (const auto *array = context.getAsConstantArrayType(type); array;
       array = context.getAsConstantArrayType(array->getElementType()))
    size.extents.push_back(literal(array->getZExtSize()));
  if (size.extents.empty())
    size.extents.push_back(literal(1));
  return size;
}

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
  signature.declaration = annotated.getCanonicalDecl();
  signature.namespaces = namespacesOf(annotated);
  if (context.getLangOpts().CPlusPlus)
    signature.cxx = cxxFunctionOf(annotated);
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
    Parameter formal = type->isReferenceType() ? referenceParameter(type, context)
                                               : parameterOfType(type, context);
    formal.name = named.getParamDecl(index)->getNameAsString();
    if (formal.name.empty())
      formal.name = declared->getNameAsString();
    formal.declaration = declared;
    formal.location = locate(declared->getLocation(), log.sources());
    formal.rows = rowsOf(declared->getOriginalType().getNonReferenceType(), context);
    formal.isUsed = !signature.definition || declared->isReferenced();
    for (const FunctionDecl *other : declarations)
      if (!formal.declaredSize && formal.tableRank == 0)
        formal.declaredSize = declaredSize(*other, index, log);
    if (!formal.isArray && formal.passedType != spell(objectTypeOf(*declared), context))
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
  bool isPointer = isArray && type->isPointerType();
  QualType target = isPointer ? type->getPointeeType() : type;
  QualType passed =
      type->isArrayType() ? context.getDecayedType(type) : context.getPointerType(target);
  Parameter result = parameterOfType(isArray ? passed : type, context);
  result.name = variable.getNameAsString();
  result.location = locate(variable.getLocation(), context.getSourceManager());
  result.declaration = &variable;
  result.isConstant = !isPointer && result.tableRank == 0 && type.isConstant(context);
  result.isFileScope = true;
  result.qualifier = qualifierOf(variable);
  result.isPointerVariable = isPointer;
  result.rows = rowsOf(type, context);
  if (result.isArray != isArray) { // A pointer of which only the value is used.
    result.isArray = false;
    result.elementBytes = bytesOf(type, context);
  }

  auto refuse = [&](const std::string &why) {
    return Refusal{result.location, "the variable '" + result.name + "' " + why};
  };
  if (llvm::none_of(variable.redecls(), [](auto *other) { return !other->isLocalVarDecl(); }))
    return refuse("is not declared at file scope; move its declaration there");
  if (type->isIncompleteType() && !type->isArrayType())
    return refuse("has no size in this file; include the definition of its type");
  if (variable.getTLSKind() != clang::VarDecl::TLS_None)
    return refuse("is thread-local; copy it into a plain variable");

  if (isArray && !isPointer && !type->isIncompleteType() && result.tableRank == 0)
    result.declaredSize = constantSizeOf(type, context);
  return result;
}

std::variant<Parameter, Refusal> residentParameter(const clang::VarDecl &variable) {
  QualType type = variable.getType();
  std::string name = "'" + variable.getNameAsString() + "'";
  Location location = locate(variable.getLocation(), variable.getASTContext().getSourceManager());
  if (!isNameableAnywhere(variable) || !isPlainData(type, variable.getASTContext()))
    return Refusal{location, name + " is no variable as C has them"};
  if (type->isFunctionPointerType())
    return Refusal{location, name + " points to a function"};
  if (type->isPointerType() && type->getPointeeType()->isIncompleteType())
    return Refusal{location, "the elements of " + name + " have no size"};
  QualType target = type->isPointerType() ? type->getPointeeType() : type;
  if (variable.getASTContext().getBaseElementType(target)->isPointerType() &&
      tableRankOf(type) == 0)
    return Refusal{location, "the elements of " + name + " are addresses on the host"};
  return hiddenParameter(variable, type->isArrayType() || type->isPointerType());
}

} // namespace hmppc::frontend
