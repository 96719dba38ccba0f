#include "Importer.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/External.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

// Calls that a `native` directive binds to the user's own CUDA.
namespace hmppc::frontend {

namespace {

bool isWithin(clang::SourceLocation location, const clang::Decl &declaration) {
  const clang::SourceManager &sources = declaration.getASTContext().getSourceManager();
  const clang::CharSourceRange range = sources.getExpansionRange(declaration.getSourceRange());
  return range.isValid() &&
         sources.isPointWithin(sources.getExpansionLoc(location), range.getBegin(), range.getEnd());
}

bool isAtFileScope(clang::SourceLocation location, const clang::DeclContext &scope) {
  return llvm::all_of(scope.decls(), [&](const clang::Decl *member) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(member))
      return isAtFileScope(location, *llvm::cast<clang::DeclContext>(member));
    return member->isImplicit() || !isWithin(location, *member);
  });
}

/// It is taken at the end of the source file, which reaches static and overloaded functions too.
std::string addressOf(const clang::FunctionDecl &function) {
  const clang::ASTContext &context = function.getASTContext();
  if (!context.getLangOpts().CPlusPlus)
    return "(void (*)(void))" + function.getNameAsString();
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string text = "reinterpret_cast<void (*)()>(static_cast<";
  llvm::raw_string_ostream out(text);
  context.getPointerType(function.getType()).getCanonicalType().print(out, policy);
  out << ">(::";
  function.printQualifiedName(out, policy);
  return text + "))";
}

/// What stands for one of these belongs to CUDA's kernels. On the host, `sincosf=sincosf` would
/// give the C library a device's address.
bool isMathWithPointers(const clang::FunctionDecl &function) {
  return llvm::is_contained(
      {"frexp", "frexpf", "modf", "modff", "remquo", "remquof", "sincos", "sincosf"},
      function.getNameAsString());
}

bool isNumber(clang::QualType type) {
  return type->isIntegralOrEnumerationType() || type->isRealFloatingType();
}

} // namespace

const directive::Name *CodeletImporter::nativeFor(const clang::FunctionDecl &callee) {
  const directive::Name *found = nullptr;
  for (const PlacedLoopDirective &placed : directives) {
    const auto *native = std::get_if<directive::Native>(&placed.directive.what);
    if (!native || placed.directive.onlyFor.value_or(Target::Cuda) != Target::Cuda)
      continue;
    auto holdsIt = [&](const clang::FunctionDecl *function) {
      return isWithin(placed.location, *function);
    };
    for (const auto &[function, replacement] : native->bindings) {
      if (function.text != callee.getNameAsString())
        continue;
      const bool isOwn = holdsIt(&codelet) || llvm::any_of(reachedFrom(codelet), holdsIt);
      if (isOwn || (context.getSourceManager().isBeforeInTranslationUnit(placed.location,
                                                                         codelet.getEndLoc()) &&
                    isAtFileScope(placed.location, *context.getTranslationUnitDecl())))
        found = &replacement;
    }
  }
  return found;
}

/// Null if a parameter of this type cannot be passed.
ir::Type FunctionImporter::nativeType(clang::QualType source, const Location &location) {
  if (isNumber(source))
    return type(source, location);
  if (!source->isPointerType())
    return nullptr;
  const clang::QualType element = source->getPointeeType();
  if (context.getBaseElementType(element)->isPointerType() || element->isFunctionType() ||
      holdsPointers(element))
    return nullptr;
  // The user's CUDA has its own declarations of structs and enumerations.
  return ir::pointerTo(element->isBuiltinType() ? type(element, location) : ir::voidType());
}

ir::Expr FunctionImporter::nativeCall(const clang::CallExpr &source, const std::string &replacement,
                                      bool isUsed) {
  const Location location = at(source.getBeginLoc());
  const clang::FunctionDecl &callee = *source.getDirectCallee();
  const std::string subject = inQuotes(callee) + ", which 'native' binds, ";
  const bool isAtFileScope = llvm::any_of(callee.redecls(), [](const clang::FunctionDecl *each) {
    return !each->isImplicit() && !each->isLocalExternDecl();
  });
  if (!callee.hasPrototype() || !isAtFileScope || callee.isVariadic() ||
      callee.isTemplateInstantiation())
    refuse(location, subject + "has no fixed prototype at file scope",
           "declare it there, with the type of each parameter");
  const clang::QualType returned = callee.getReturnType();
  if (!returned->isVoidType() && !isNumber(returned))
    refuse(location, subject + "returns neither a number nor 'void'",
           "pass it a pointer to its result");

  std::vector<ir::Expr> arguments(source.getNumArgs());
  std::vector<bool> areReadOnly(arguments.size());
  bool isPure = !returned->isVoidType();
  for (unsigned position = arguments.size(); position-- > 0;) {
    const clang::QualType formal = callee.getParamDecl(position)->getType();
    const ir::Type wanted = nativeType(formal, location);
    if (!wanted)
      refuse(at(source.getArg(position)->getBeginLoc()),
             subject + "takes a '" + formal.getAsString(context.getPrintingPolicy()) + "'",
             "pass it numbers, and pointers to data that holds no pointer");
    arguments[position] = coerce(value(*source.getArg(position)), wanted);
    areReadOnly[position] = wanted->isPointer() && formal->getPointeeType().isConstant(context);
    isPure &= !wanted->isPointer();
  }
  ir::External external{isPure || isMathWithPointers(callee) ? ir::External::Kind::DeviceFunction
                                                             : ir::External::Kind::HostFunction,
                        false, replacement, addressOf(callee)};
  if (isPure)
    return ir::externalCall(callee.getNameAsString(), external, type(returned, location), arguments,
                            location);
  const ir::Expr result = performExternal(source, external, arguments, areReadOnly);
  return isUsed ? result : nullptr;
}

ir::Expr FunctionImporter::performExternal(const clang::CallExpr &source, ir::External external,
                                           std::vector<ir::Expr> arguments,
                                           const std::vector<bool> &areReadOnly) {
  const Location location = at(source.getBeginLoc());
  const std::string name = source.getDirectCallee()->getNameAsString();
  ir::Expr result;
  external.storesResult = !source.getType()->isVoidType();
  if (external.storesResult) {
    const ir::Variable held =
        ir::makeVariable(name + "_result", type(source.getType(), location), location);
    aliases.addressTaken.insert(held);
    out.emit(ir::declare(held, nullptr, location));
    result = ir::reference(held, location);
    arguments.push_back(ir::addressOf(result));
  }
  const ir::Expr call =
      ir::externalCall(name, std::move(external), ir::voidType(), arguments, location, areReadOnly);
  out.emit(ir::makeStmt(ir::Evaluate{call}, location));
  return result;
}

} // namespace hmppc::frontend
