#include "Cxx.h"
#include "Importer.h"
#include "RegionFlow.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Support/Limits.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace hmppc::frontend {

using llvm::dyn_cast;

namespace {

/// C++ constructs even a plain struct, and that does nothing.
bool leavesUnset(const clang::Expr &initialiser) {
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(&initialiser);
  return construction && construction->getNumArgs() == 0 &&
         construction->getConstructor()->isTrivial() && !construction->requiresZeroInitialization();
}

} // namespace

std::string inQuotes(const clang::NamedDecl &declaration) {
  return "'" + declaration.getNameAsString() + "'";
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
  if (!usages.contains(&function))
    usages[&function] =
        usageIn(region && &function == &codelet ? *region->statement : *function.getBody());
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
    refuse(call, inQuotes(definition) + " is recursive",
           "write it as a loop, with a local array for a stack if it needs one");
  const std::pair key(&definition, parametersAreDistinct);
  if (!helpers.contains(key)) {
    if (inProgress.size() >= limits::deepestCalls)
      refuse(call, "calls nest more than " + llvm::Twine(limits::deepestCalls) + " deep",
             "merge some of the helpers");
    inProgress.insert(&definition);
    ImportedCodelet imported = FunctionImporter(*this, definition, parametersAreDistinct).run();
    inProgress.erase(&definition);
    helpers[key] = {std::make_shared<const ir::Function>(std::move(imported.function)),
                    std::move(imported.hidden), std::move(imported.parts)};
  }
  return helpers[key];
}

Location FunctionImporter::at(clang::SourceLocation location) const {
  return shared.libraryCall ? *shared.libraryCall : locate(location, context.getSourceManager());
}

ir::Parameter FunctionImporter::parameter(const clang::VarDecl &source, clang::QualType written) {
  const Location location = at(source.getLocation());
  const clang::ArrayType *array = context.getAsArrayType(written);
  ir::Type passed = tableType({&source}, written, location);
  if (passed)
    array = nullptr; // Its extent counts pointers.
  const ir::Block effects = out.collect([&] {
    if (!passed)
      passed =
          array ? ir::pointerTo(type(array->getElementType(), location)) : type(written, location);
  });
  if (!effects.empty())
    refuse(location, "the rows of " + inQuotes(source) + " have a length that is read from memory",
           "pass the length as an argument");
  if (passed->isPointer() && ir::innermostElement(passed)->isPointer())
    refuse(location, inQuotes(source) + " is a pointer to pointers", "pass one array");
  if (passed->isPointer() && passed->element->isVoid() && &definition == &shared.codelet)
    refuse(location, inQuotes(source) + " points to 'void', so the type of its data is unknown",
           "declare it with the type of its elements");
  if (passed->isPointer() && &definition == &shared.codelet)
    checkIsNotVolatile(context.getAdjustedParameterType(written)->getPointeeType(), location);

  const std::string name = source.getName().empty() ? "unnamed" : source.getNameAsString();
  ir::Parameter result{.variable = ir::makeVariable(name, passed, location),
                       .isTable = isTable(passed)};
  if (const auto *constant = llvm::dyn_cast_if_present<clang::ConstantArrayType>(array))
    result.declaredRows = ir::constant(constant->getSExtSize(), ir::longType());
  const auto *varying = llvm::dyn_cast_if_present<clang::VariableArrayType>(array);
  if (varying && varying->getSizeExpr()) {
    if (varying->getSizeExpr()->HasSideEffects(context, false))
      refuse(location, "the extent of " + inQuotes(source) + " has side effects",
             "pass it as an argument");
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
           inQuotes(definition) + " takes a variable number of arguments",
           "give it a fixed list, or an array and a count");
  std::vector<ir::Parameter> &parameters = imported.function.parameters;
  parameters.resize(definition.getNumParams());
  // In an old-style definition, an extent may name a later parameter.
  for (const bool takesArrays : {false, true}) {
    for (const auto &[position, source] : llvm::enumerate(definition.parameters())) {
      if (source->getOriginalType()->isVariablyModifiedType() != takesArrays)
        continue;
      if (source->getType()->isReferenceType()) {
        const ir::Parameter result = referenceParameter(*source);
        parameters[position] = result;
        continue;
      }
      const ir::Parameter result = parameter(*source, source->getOriginalType());
      parameters[position] = result;
      places[source] = ir::reference(result.variable);
    }
  }
  for (const clang::ParmVarDecl *source : definition.parameters()) {
    inScope.push_back(source);
    if (!source->getType()->isReferenceType() ||
        (&definition == &shared.codelet && !isPassedByAddress(source->getType(), context)))
      copyIfChanged(*source);
  }
}

void FunctionImporter::copyIfChanged(const clang::VarDecl &source) {
  if (!usage.mayChange(&source))
    return;
  const ir::Expr passed = places[&source];
  const ir::Variable copy = bind(source, passed->type);
  prologue.push_back(ir::declare(copy, passed, copy->location));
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
    refuse(location, inQuotes(source) + " has a cleanup function", "call that function by name");
  if (source.getType()->isReferenceType())
    return declareReference(source);
  const ir::Variable local = bind(source, localType(source, location));
  initialiseCarrier(source);
  auto emitDeclaration = [&] {
    if (source.getInit() && !leavesUnset(*source.getInit()))
      initialise(local, *source.getInit(), location);
    else
      out.emit(
          ir::declare(local, source.isStaticLocal() ? zeroOf(local->type) : nullptr, location));
  };
  if (!source.isStaticLocal())
    return out.sequence(emitDeclaration);

  // f2c makes all variables static, but most are set in each call before they are read.
  const clang::Stmt &body = shared.region && &definition == &shared.codelet
                                ? *shared.region->statement
                                : *definition.getBody();
  if (source.getType()->isArithmeticType() && usage.assigned.contains(&source) &&
      !usage.addressTaken.contains(&source) &&
      (!source.getInit() || source.getInit()->isConstantInitializer(context, false)) &&
      !isLiveInto(source, body))
    return prologue.push_back(ir::declare(local, nullptr, location));

  if (!source.getType().isConstant(context) && usage.mayChange(&source))
    refuse(location, "static variable " + inQuotes(source) + " may change from call to call",
           "declare it 'const', make it automatic, or move it to file scope");
  if (source.getInit() && !source.getInit()->isConstantInitializer(context, false))
    refuse(location, "static variable " + inQuotes(source) + " gets its value in the first call",
           "make it automatic");
  const bool escapes = usage.addressTaken.contains(&source);
  if (escapes &&
      (imported.function.result->isPointer() || ir::innermostElement(local->type)->isPointer()))
    refuse(location, "the address of static variable " + inQuotes(source) + " may outlive the call",
           "move it to file scope");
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

ir::Expr FunctionImporter::lookup(const std::string &name) {
  std::vector<const clang::NamedDecl *> candidates(inScope.rbegin(), inScope.rend());
  llvm::append_range(candidates, lookUpAround(definition, name));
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
