#include "Cxx.h"
#include "Importer.h"
#include "hmppc/IR/Build.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace hmppc::frontend {

std::variant<ImportedCodelet, Refusal>
importRegion(const Region &region, clang::ASTContext &context,
             const std::vector<PlacedLoopDirective> &directives, Diagnostics &diagnostics) {
  if (region.signature.refusal)
    return *region.signature.refusal;
  CodeletImporter shared(*region.function, context, directives, diagnostics, &region);
  try {
    return FunctionImporter(shared, *region.function, true).run();
  } catch (const Refusal &refusal) {
    return refusal;
  }
}

bool CodeletImporter::passesByValue(const clang::FunctionDecl &function,
                                    const clang::VarDecl &variable) {
  const clang::QualType type = objectTypeOf(*variable.getMostRecentDecl());
  return !type->isArrayType() && !type->isPointerType() && !type->isIncompleteType() &&
         !isAddressTaken(variable) && !calleesAssign(function, variable) &&
         !usageOf(function).assigned.contains(&variable) &&
         context.getTypeSizeInChars(type).getQuantity() <= largestValue;
}

/// Gives the place that stands for the variable; for an array, a pointer to its first row.
ir::Expr FunctionImporter::hiddenParameter(const clang::VarDecl &source, const Location &use) {
  const clang::VarDecl *outermost = nullptr;
  for (const clang::VarDecl *other : source.redecls()) {
    if (other->isFileVarDecl() && (!outermost || outermost->getType()->isIncompleteType()))
      outermost = other;
  }
  if (!outermost)
    refuse(use, inQuotes(source) + " is not declared at file scope", "move its declaration there");
  if (source.getTLSKind() != clang::VarDecl::TLS_None)
    refuse(use, inQuotes(source) + " is thread-local", "pass it as an argument");
  if (!isNameableAnywhere(*outermost))
    refuse(use, inQuotes(source) + " is a reference, a template or a private member",
           "pass it as an argument");
  checkIsNotVolatile(outermost->getType(), use);
  const clang::QualType written = outermost->getType();
  if (written->isPointerType() && usage.mayChange(&source))
    refuse(use,
           "the file-scope pointer " + inQuotes(source) +
               " may be changed, and a device's addresses mean nothing on the host",
           "step a local copy of it; pointers that are exchanged can be members of a struct");
  if (written->isIncompleteType() && !written->isArrayType())
    refuse(use, "the size of " + inQuotes(source) + " is not known in this file",
           "include the definition of its type");
  const ir::Expr result =
      outerVariable(source, written, shared.passesByValue(definition, source), use);
  imported.hidden.push_back(outermost);
  fileScopeBuffers.insert(imported.function.parameters.back().variable);
  return result;
}

/// Adds the parameter through which the variable comes in, and gives its place.
ir::Expr FunctionImporter::outerVariable(const clang::VarDecl &source, clang::QualType written,
                                         bool byValue, const Location &use) {
  std::vector<ir::Parameter> &parameters = imported.function.parameters;
  if (byValue || written->isPointerType() || written->isArrayType()) {
    parameters.push_back(parameter(source, written));
    return ir::reference(parameters.back().variable);
  }

  const ir::Type whole = type(written, use);
  const ir::Variable passed = ir::makeVariable(source.getNameAsString(), ir::pointerTo(whole), use);
  parameters.push_back({passed, ir::constant(1, ir::longType())});
  fixed.insert(passed);
  aliases.pointerParameters.insert(passed);
  const ir::Expr stored = ir::index(ir::reference(passed), ir::constant(0), use);
  if (written->isRecordType() || shared.isAddressTaken(source) ||
      shared.calleesAssign(definition, source))
    return stored;
  // In a variable of its own, a counter can head a parallel loop and a sum can be reduced.
  const ir::Variable copy = bind(source, whole);
  if (source.hasGlobalStorage())
    fileScopeCopies.insert(copy);
  prologue.push_back(ir::declare(copy, stored, use));
  epilogue.push_back(ir::assign(stored, ir::reference(copy), use));
  return ir::reference(copy);
}

void FunctionImporter::importCapture(const Capture &capture, const Parameter &formal) {
  if (capture.kind == Capture::Kind::Extent) {
    const ir::Variable length = ir::makeVariable("extent", ir::longType(), formal.location);
    imported.function.parameters.push_back({length, nullptr});
    fixed.insert(length);
    extents[capture.extent] = ir::reference(length);
    return;
  }
  const clang::VarDecl &source = *capture.variable;
  if (formal.isFileScope) {
    places[&source] = hiddenParameter(source, formal.location);
    imported.hidden.pop_back();
    return;
  }
  clang::QualType written = objectTypeOf(source);
  if (const auto *declared = llvm::dyn_cast<clang::ParmVarDecl>(&source);
      declared && formal.declaredSize && capture.kind == Capture::Kind::Pointer)
    written = declared->getOriginalType();
  places[&source] =
      outerVariable(source, written, capture.kind == Capture::Kind::Value, formal.location);
  if (capture.kind == Capture::Kind::Value || capture.kind == Capture::Kind::Pointer)
    copyIfChanged(source);
}

void FunctionImporter::importCaptures(const Region &region) {
  inScope = region.inScope;
  const std::vector<Parameter> &formals = region.signature.formals;
  std::vector<ir::Parameter> ordered(formals.size());
  // Scalars come first, because the types of arrays may mention them.
  for (const bool takesArrays : {false, true}) {
    for (auto [place, formal, capture] : llvm::zip_first(ordered, formals, region.captures)) {
      if (formal.isArray != takesArrays)
        continue;
      importCapture(capture, formal);
      place = imported.function.parameters.back();
    }
  }
  imported.function.parameters = ordered;

  for (const Capture &capture : llvm::drop_begin(region.captures, formals.size())) {
    const clang::VarDecl &source = *capture.variable;
    const Location location = at(source.getLocation());
    const ir::Variable own = bind(source, localType(source, location));
    prologue.push_back(ir::declare(own, nullptr, location));
    if (shared.isAddressTaken(source) || shared.calleesAssign(definition, source)) {
      aliases.addressTaken.insert(own);
      fixed.erase(own);
    }
    if (source.hasGlobalStorage())
      fileScopeCopies.insert(own);
  }
}

} // namespace hmppc::frontend
