#include "Importer.h"
#include "hmppc/IR/Build.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

namespace hmppc::frontend {

using llvm::dyn_cast;

namespace {

/// A larger record is not passed by value, since kernels take only so many bytes of parameters.
constexpr uint64_t largestHiddenValue = 256;

const clang::CastExpr *asArrayDecay(const clang::Expr *expr) {
  const auto *cast = dyn_cast<clang::CastExpr>(expr->IgnoreParens());
  return cast && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast : nullptr;
}

/// The variable whose own storage holds `place`, or null.
const clang::VarDecl *ownerOf(const clang::Expr *place) {
  place = place->IgnoreParens();
  if (const auto *member = dyn_cast<clang::MemberExpr>(place))
    return member->isArrow() ? nullptr : ownerOf(member->getBase());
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

  bool VisitStmt(const clang::Stmt *stmt) override {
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
      if (callee && callee->getDefinition())
        usage.callees.insert(callee->getDefinition());
    } else if (const auto *jump = dyn_cast<clang::GotoStmt>(stmt)) {
      usage.gotos.push_back(jump->getLabel());
    } else if (llvm::isa<clang::SwitchStmt>(stmt)) {
      usage.hasSwitch = true;
    }
    return true;
  }

private:
  std::set<const clang::CastExpr *> subscripted;
};

uint64_t alignmentBits(const ir::Type &type) {
  if (type->isArray())
    return alignmentBits(type->element);
  if (!type->isRecord())
    return type->bits;
  uint64_t alignment = 8;
  for (const ir::Field &field : type->record->fields) {
    if (!field.name.empty())
      alignment = std::max(alignment, alignmentBits(field.type));
  }
  return alignment;
}

/// Whether a plain declaration of the record's fields gives `layout`.
bool hasNaturalLayout(const ir::Type &type, const clang::ASTRecordLayout &layout) {
  const ir::Record &record = *type->record;
  uint64_t end = 0;
  for (const auto &[position, field] : llvm::enumerate(record.fields)) {
    const uint64_t unit = alignmentBits(field.type);
    const uint64_t bits = field.bitWidth.value_or(*ir::constantBytes(field.type) * 8);
    uint64_t offset = record.isUnion ? 0 : end;
    if (!field.bitWidth || bits == 0 || offset % unit + bits > unit)
      offset = llvm::alignTo(offset, unit);
    if (offset != layout.getFieldOffset(position))
      return false;
    end = std::max(end, offset + bits);
  }
  const uint64_t alignment = alignmentBits(type);
  return llvm::alignTo(end, alignment) == record.bytes * 8 &&
         alignment <= static_cast<uint64_t>(layout.getAlignment().getQuantity()) * 8;
}

std::string quoted(const clang::NamedDecl &decl) {
  return "'" + decl.getNameAsString() + "'";
}

} // namespace

void refuse(const Location &location, const llvm::Twine &reason) {
  throw Refusal{location, reason.str()};
}

Location locate(clang::SourceLocation location, const clang::SourceManager &sources) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getFileLoc(location));
  if (presumed.isInvalid())
    return {};
  return {std::make_shared<const std::string>(presumed.getFilename()), presumed.getLine(),
          presumed.getColumn()};
}

std::variant<ImportedCodelet, Refusal>
importCodelet(const clang::FunctionDecl &definition, clang::ASTContext &context,
              const std::vector<PlacedLoopDirective> &directives, Diagnostics &diagnostics) {
  CodeletImporter shared(definition, context, directives, diagnostics);
  try {
    return FunctionImporter(shared, definition, true).run();
  } catch (const Refusal &refusal) {
    return refusal;
  }
}

const Usage &CodeletImporter::usageOf(const clang::FunctionDecl &function) {
  if (!usages.contains(&function)) {
    UsageScanner scanner;
    scanner.TraverseStmt(function.getBody());
    usages[&function] = std::move(scanner.usage);
  }
  return usages[&function];
}

std::set<const clang::FunctionDecl *>
CodeletImporter::reachedFrom(const clang::FunctionDecl &function) {
  std::set<const clang::FunctionDecl *> reached;
  std::vector<const clang::FunctionDecl *> pending = {&function};
  while (!pending.empty()) {
    const Usage &usage = usageOf(*pending.back());
    pending.pop_back();
    for (const clang::FunctionDecl *callee : usage.callees) {
      if (reached.insert(callee).second)
        pending.push_back(callee);
    }
  }
  return reached;
}

bool CodeletImporter::calleesAssign(const clang::FunctionDecl &function,
                                    const clang::VarDecl &variable) {
  return llvm::any_of(reachedFrom(function), [&](const clang::FunctionDecl *callee) {
    return usageOf(*callee).assigned.contains(&variable);
  });
}

bool CodeletImporter::isAddressTaken(const clang::VarDecl &variable) {
  auto takesAddress = [&](const clang::FunctionDecl *function) {
    return usageOf(*function).addressTaken.contains(&variable);
  };
  return takesAddress(&codelet) || llvm::any_of(reachedFrom(codelet), takesAddress);
}

const ImportedHelper &CodeletImporter::helper(const clang::FunctionDecl &definition,
                                              bool parametersAreDistinct, const Location &call) {
  if (&definition == &codelet || inProgress.contains(&definition))
    refuse(call, quoted(definition) + " is recursive");
  const std::pair key(&definition, parametersAreDistinct);
  if (!helpers.contains(key)) {
    inProgress.insert(&definition);
    ImportedCodelet imported = FunctionImporter(*this, definition, parametersAreDistinct).run();
    inProgress.erase(&definition);
    helpers[key] = {std::make_shared<const ir::Function>(std::move(imported.function)),
                    std::move(imported.hidden)};
  }
  return helpers[key];
}

Location FunctionImporter::at(clang::SourceLocation location) const {
  return locate(location, context.getSourceManager());
}

ir::Type FunctionImporter::type(clang::QualType source, const Location &location) {
  if (source.isVolatileQualified())
    refuse(location, "'volatile' data cannot be kept on a device");
  if (source->isVoidType())
    return ir::voidType();
  if (source->isBooleanType())
    return ir::boolType();
  if (source->isIntegerType() && !source->isBitIntType() && context.getTypeSize(source) <= 64)
    return ir::integerType(context.getTypeSize(source), source->isSignedIntegerOrEnumerationType());
  if (source->isSpecificBuiltinType(clang::BuiltinType::Float) ||
      source->isSpecificBuiltinType(clang::BuiltinType::Double))
    return ir::floatingType(context.getTypeSize(source));
  if (source->isFunctionPointerType() || source->isFunctionType())
    refuse(location, "a function pointer cannot be used on a device");
  if (source->isPointerType())
    return ir::pointerTo(type(source->getPointeeType(), location));
  if (const clang::RecordDecl *record = source->getAsRecordDecl())
    return recordType(*record, location);
  if (const auto *array = context.getAsConstantArrayType(source); array && !array->isZeroSize())
    return ir::arrayOf(type(array->getElementType(), location),
                       ir::constant(array->getSExtSize(), ir::longType()));
  if (const auto *array = context.getAsVariableArrayType(source); array && array->getSizeExpr()) {
    const ir::Expr length = extent(*array->getSizeExpr());
    return ir::arrayOf(type(array->getElementType(), location), length);
  }
  refuse(location, "type '" + source.getCanonicalType().getAsString(context.getPrintingPolicy()) +
                       "' cannot be used on a device");
}

ir::Type FunctionImporter::recordType(const clang::RecordDecl &declared, const Location &location) {
  const clang::RecordDecl *source = declared.getDefinition();
  if (!source)
    refuse(location, quoted(declared) + " has no visible definition");
  if (shared.records.contains(source))
    return shared.records[source];

  const clang::NamedDecl *alias = source->getTypedefNameForAnonDecl();
  const std::string name = (alias ? alias : source)->getNameAsString();
  const clang::ASTRecordLayout &layout = context.getASTRecordLayout(source);
  ir::Record record{name.empty() ? "unnamed" : name,
                    source->isUnion(),
                    {},
                    static_cast<uint64_t>(layout.getSize().getQuantity())};
  const std::string title = (record.isUnion ? "union '" : "struct '") + record.name + "'";
  for (const clang::FieldDecl *member : source->fields()) {
    if (context.getBaseElementType(member->getType())->isPointerType())
      refuse(location, title + " has the pointer member " + quoted(*member));
    ir::Field field{member->getNameAsString(), type(member->getType(), location), std::nullopt};
    if (member->isBitField())
      field.bitWidth = member->getBitWidthValue();
    else if (field.name.empty())
      field.name = "unnamed_" + std::to_string(record.fields.size());
    // C compilers disagree about arithmetic on these.
    if (field.bitWidth && field.type->bits == 64 && *field.bitWidth >= 32 && *field.bitWidth < 64)
      refuse(location, title + " has a bit-field wider than an 'int'");
    record.fields.push_back(std::move(field));
  }
  const ir::Type result = ir::recordType(std::make_shared<const ir::Record>(std::move(record)));
  if (result->record->bytes == 0)
    refuse(location, title + " is empty");
  if (!hasNaturalLayout(result, layout))
    refuse(location, title + " is packed or specially aligned");
  return shared.records[source] = result;
}

/// C fixes the length of an array where it meets the type, whatever becomes of the variables.
ir::Expr FunctionImporter::extent(const clang::Expr &size) {
  if (!extents.contains(&size)) {
    ir::Expr length = fullValue(size);
    if (!isFixed(length)) {
      length = out.hold("extent", length);
      fixed.insert(ir::referencedVariable(length));
    }
    extents[&size] = length;
  }
  return extents[&size];
}

ir::Parameter FunctionImporter::parameter(const clang::VarDecl &source, clang::QualType written) {
  const Location location = at(source.getLocation());
  const clang::ArrayType *array = context.getAsArrayType(written);
  ir::Type passed;
  const ir::Block effects = out.collect([&] {
    passed =
        array ? ir::pointerTo(type(array->getElementType(), location)) : type(written, location);
  });
  if (!effects.empty())
    refuse(location, "the rows of " + quoted(source) + " have a length that is read from memory");
  if (passed->isPointer() && ir::innermostElement(passed)->isPointer())
    refuse(location, quoted(source) + " is a pointer to pointers");
  if (passed->isPointer() && passed->element->isVoid() && &definition == &shared.codelet)
    refuse(location, quoted(source) + " points to 'void', so the type of its data is unknown");

  const std::string name = source.getName().empty() ? "unnamed" : source.getNameAsString();
  ir::Parameter result{ir::makeVariable(name, passed, location), nullptr};
  if (const auto *constant = llvm::dyn_cast_if_present<clang::ConstantArrayType>(array))
    result.declaredRows = ir::constant(constant->getSExtSize(), ir::longType());
  const auto *varying = llvm::dyn_cast_if_present<clang::VariableArrayType>(array);
  if (varying && varying->getSizeExpr()) {
    if (varying->getSizeExpr()->HasSideEffects(context, false))
      refuse(location, "the extent of " + quoted(source) + " has side effects");
    out.collect([&] { result.declaredRows = fullValue(*varying->getSizeExpr()); });
    if (!isFixed(result.declaredRows))
      result.declaredRows = nullptr;
  }
  fixed.insert(result.variable);
  if (passed->isPointer())
    aliases.pointerParameters.insert(result.variable);
  return result;
}

void FunctionImporter::importParameters() {
  if (definition.isVariadic())
    refuse(imported.function.location,
           quoted(definition) + " takes a variable number of arguments");
  std::vector<ir::Parameter> &parameters = imported.function.parameters;
  parameters.resize(definition.getNumParams());
  // In an old-style definition, an extent may name a later parameter.
  for (const bool takesArrays : {false, true}) {
    for (const auto &[position, source] : llvm::enumerate(definition.parameters())) {
      if (source->getOriginalType()->isVariablyModifiedType() != takesArrays)
        continue;
      const ir::Parameter result = parameter(*source, source->getOriginalType());
      parameters[position] = result;
      places[source] = ir::reference(result.variable);
    }
  }
  for (const clang::ParmVarDecl *source : definition.parameters()) {
    inScope.push_back(source);
    if (!usage.mayChange(source))
      continue;
    const ir::Expr passed = places[source];
    const ir::Variable copy = bind(*source, passed->type);
    prologue.push_back(ir::declare(copy, passed, copy->location));
  }
}

ir::Variable FunctionImporter::bind(const clang::VarDecl &source, const ir::Type &type) {
  const ir::Variable local =
      ir::makeVariable(source.getNameAsString(), type, at(source.getLocation()));
  places[&source] = ir::reference(local);
  if (usage.addressTaken.contains(&source))
    aliases.addressTaken.insert(local);
  if (!usage.mayChange(&source))
    fixed.insert(local);
  return local;
}

void FunctionImporter::declareVariable(const clang::VarDecl &source) {
  if (source.hasExternalStorage())
    return;
  const Location location = at(source.getLocation());
  if (source.hasAttr<clang::CleanupAttr>())
    refuse(location, quoted(source) + " has a cleanup function");
  const ir::Variable local = bind(source, type(source.getType(), location));
  auto emitDeclaration = [&] {
    if (source.getInit())
      initialise(local, *source.getInit(), location);
    else
      out.emit(
          ir::declare(local, source.isStaticLocal() ? zeroOf(local->type) : nullptr, location));
  };
  if (!source.isStaticLocal())
    return out.sequence(emitDeclaration);

  if (!source.getType().isConstant(context) && usage.mayChange(&source))
    refuse(location, "static variable " + quoted(source) + " may change from call to call");
  const bool escapes = usage.addressTaken.contains(&source);
  if (escapes &&
      (imported.function.result->isPointer() || ir::innermostElement(local->type)->isPointer()))
    refuse(location, "the address of static variable " + quoted(source) + " may outlive the call");
  // It has its value even where control jumps over it, and outlives its block.
  if (escapes || usage.hasSwitch || !usage.gotos.empty())
    ir::append(prologue, out.collect(emitDeclaration));
  else
    out.sequence(emitDeclaration);
}

ir::Expr FunctionImporter::variable(const clang::VarDecl &source, const Location &use) {
  const clang::VarDecl *canonical = source.getCanonicalDecl();
  if (!places.contains(canonical)) {
    const ir::Expr place = hiddenParameter(*canonical, use);
    places[canonical] = place;
  }
  ir::ExprNode located = *places[canonical];
  located.location = use;
  return std::make_shared<const ir::ExprNode>(std::move(located));
}

/// Gives the place that stands for the variable; for an array, a pointer to its first row.
ir::Expr FunctionImporter::hiddenParameter(const clang::VarDecl &source, const Location &use) {
  const clang::VarDecl *outermost = nullptr;
  for (const clang::VarDecl *other : source.redecls()) {
    if (other->isFileVarDecl() && (!outermost || outermost->getType()->isIncompleteType()))
      outermost = other;
  }
  if (!outermost)
    refuse(use, quoted(source) + " is not declared at file scope");
  if (source.getTLSKind() != clang::VarDecl::TLS_None)
    refuse(use, quoted(source) + " is thread-local");
  const clang::QualType written = outermost->getType();
  if (context.getBaseElementType(written)->isPointerType())
    refuse(use, "file-scope pointer " + quoted(source) + " points to data of unknown size");
  if (written->isIncompleteType())
    refuse(use, "the size of " + quoted(source) + " is not known in this file");

  const ir::Type whole = type(written, use);
  const bool isShared = shared.isAddressTaken(source) || shared.calleesAssign(definition, source);
  const bool isPassedByValue = !whole->isArray() && !isShared &&
                               !usage.assigned.contains(&source) &&
                               *ir::constantBytes(whole) <= largestHiddenValue;
  const ir::Type element = whole->isArray() ? whole->element : whole;
  const ir::Variable passed = ir::makeVariable(
      source.getNameAsString(), isPassedByValue ? whole : ir::pointerTo(element), use);
  imported.hidden.push_back(outermost);
  imported.function.parameters.push_back({passed, nullptr});
  fixed.insert(passed);
  if (isPassedByValue)
    return ir::reference(passed);

  aliases.pointerParameters.insert(passed);
  imported.function.parameters.back().declaredRows =
      whole->isArray() ? whole->extent : ir::constant(1, ir::longType());
  if (whole->isArray())
    return ir::reference(passed);
  const ir::Expr stored = ir::index(ir::reference(passed), ir::constant(0), use);
  if (isShared || whole->isRecord())
    return stored;
  // Old programs keep their loop counters and sums at file scope.
  const ir::Variable copy = bind(source, whole);
  fileScopeCopies.insert(copy);
  prologue.push_back(ir::declare(copy, stored, use));
  epilogue.push_back(ir::assign(stored, ir::reference(copy), use));
  return ir::reference(copy);
}

ir::Expr FunctionImporter::lookup(const std::string &name) {
  std::vector<const clang::NamedDecl *> candidates(inScope.rbegin(), inScope.rend());
  llvm::append_range(candidates,
                     context.getTranslationUnitDecl()->lookup(&context.Idents.get(name)));
  for (const clang::NamedDecl *candidate : candidates) {
    if (candidate->getNameAsString() != name)
      continue;
    if (const auto *enumerator = dyn_cast<clang::EnumConstantDecl>(candidate))
      return ir::constant(enumerator->getInitVal().getExtValue(), type(enumerator->getType(), {}));
    const auto *source = dyn_cast<clang::VarDecl>(candidate);
    if (!source)
      continue;
    const clang::Expr *initialiser = source->getAnyInitializer();
    if (initialiser && source->getType().isConstQualified()) {
      if (ir::Expr constant = folded(*initialiser); constant && source->getType()->isIntegerType())
        return constant;
    }
    return variable(*source, at(source->getLocation()));
  }
  return nullptr;
}

} // namespace hmppc::frontend
