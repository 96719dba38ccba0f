#include "Cxx.h"
#include "Importer.h"
#include "hmppc/Analysis/Effects.h"
#include "hmppc/Frontend/ImportMath.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallValue.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace hmppc::frontend {

namespace {

/// The builtins that only give the compiler a hint, and have the value of their first argument.
bool givesFirstArgument(llvm::StringRef name) {
  return llvm::is_contained(
      {"__builtin_expect", "__builtin_expect_with_probability", "__builtin_assume_aligned"}, name);
}

/// Whether a library's function of C++, or of <tgmath.h>, only chooses among those of C.
bool isOverloadOfC(const clang::FunctionDecl &function) {
  const std::string spelling = function.getNameAsString();
  llvm::StringRef name = spelling;
  const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  if (method)
    return method->getParent()->getName() == "numeric_limits";
  return name.starts_with("__tg_") ||
         (function.isInStdNamespace() && (isMathFunction(name) || isBuiltinFunction(name)));
}

} // namespace

bool CodeletImporter::needsScratch(const ir::Function &helper) {
  if (!scratchNeeds.contains(&helper)) {
    bool needs = analysis::declaresLargeVariable(helper.body);
    ir::walkExprs(helper.body, [&](const ir::Expr &expr) {
      needs = needs || (expr->is<ir::Call>() && needsScratch(*expr->as<ir::Call>()->callee));
    });
    scratchNeeds[&helper] = needs;
  }
  return scratchNeeds[&helper];
}

ir::Expr FunctionImporter::call(const clang::CallExpr &source, bool isUsed) {
  const Location location = at(source.getBeginLoc());
  const clang::FunctionDecl *callee = source.getDirectCallee();
  if (!callee)
    refuse(location, "a function pointer cannot be used on a device",
           "call the functions by name, under an 'if' or a 'switch'");
  if (isPlainAssignment(source)) {
    const ir::Expr stored = value(*source.getArg(1));
    return store(place(*source.getArg(0)), stored, isUsed, location);
  }
  if (const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(callee);
      method && (method->isInstance() || llvm::isa<clang::CXXOperatorCallExpr>(source)))
    refuse(location,
           llvm::Twine(method->getParent()->isLambda() ? "a lambda" : "a member function") +
               " cannot run on a device",
           "write a function that takes pointers and numbers");
  if (const directive::Name *replacement = shared.nativeFor(*callee))
    return nativeCall(source, replacement->text, isUsed);
  if (isBound(*callee))
    return boundCall(source);
  if (ir::Expr result = callee->isInStdNamespace() ? standardCall(source) : nullptr)
    return result;
  const std::string name = callee->getNameAsString();
  if (givesFirstArgument(name))
    return value(*source.getArg(0));
  if (name == "__builtin_prefetch")
    discard(*source.getArg(0));
  if (name == "__builtin_prefetch" || name == "__builtin_unreachable" || name == "__builtin_assume")
    return nullptr;

  const clang::FunctionDecl *body = callee->getDefinition();
  const bool isSystem =
      context.getSourceManager().isInSystemHeader((body ? body : callee)->getLocation());
  const bool isOverload = isSystem && body && isOverloadOfC(*body);
  const bool isOfC = !isOverload && (isSystem || (!body && callee->getBuiltinID() != 0));
  const bool isMath = isOfC && isMathFunction(name);
  const bool isBuiltin = isOfC && isBuiltinFunction(name);
  if (!isMath && !isBuiltin && !isOverload && (!body || (isSystem && !body->isStatic())))
    refuseCallee(*callee, location);
  if (!isMath && !isBuiltin && body->isWeak())
    refuse(location, "'" + name + "' is weak, so another file may replace it",
           "call a function that is not");

  // C leaves the order open; this is gcc's.
  std::vector<ir::Expr> arguments(source.getNumArgs());
  for (unsigned position = arguments.size(); position-- > 0;) {
    const bool isReference = position < callee->getNumParams() &&
                             callee->getParamDecl(position)->getType()->isReferenceType();
    arguments[position] =
        isReference ? referenceArgument(source, position) : value(*source.getArg(position));
  }
  ir::Expr result;
  try {
    result = isMath      ? mathCall(name, arguments, location)
             : isBuiltin ? builtinCall(name, arguments, location)
                         : helperCall(*body, arguments, source);
  } catch (Refusal &refusal) {
    if (isOverload)
      refusal.location = location;
    else if (&definition == &shared.codelet && location.isKnown() &&
             refusal.location.line != location.line)
      refusal.reason += " (reached by the call to '" + name + "' at " + *location.file + ":" +
                        std::to_string(location.line) + ")";
    throw;
  }
  if (!result)
    refuse(location, "the arguments do not suit '" + name + "'",
           "declare it with a prototype, and pass what that asks for");
  if (isMath)
    return result;
  if (isBuiltin)
    return isUsed ? converted(result, type(source.getType(), location)) : nullptr;
  // The analyses are to see the function of C that an overload chooses.
  if (const ir::Expr chosen = isOverload ? ir::valueOfCall(result) : nullptr) {
    ir::ExprNode located = *chosen;
    located.location = location;
    return std::make_shared<const ir::ExprNode>(std::move(located));
  }
  result = performed(result, isUsed);
  return result && source.isGLValue() ? ir::index(result, ir::constant(0), location) : result;
}

ir::Expr FunctionImporter::performed(const ir::Expr &call, bool isUsed) {
  const auto &[callee, arguments] = *call->as<ir::Call>();
  auto isPointer = [](const ir::Expr &argument) { return argument->type->isPointer(); };
  // A helper with no result and no pointer may still hold a barrier.
  const bool hasEffects = llvm::any_of(arguments, isPointer) || (!isUsed && call->type->isVoid()) ||
                          ir::reachesExternalEffects(call);
  if (!hasEffects && (!isUsed || !shared.needsScratch(*callee)))
    return call;
  if (isUsed)
    return out.perform(callee->name + "_result", call);
  out.emit(ir::makeStmt(ir::Evaluate{call}, call->location));
  return nullptr;
}

/// Whether a helper's pointer parameters, hidden ones too, will reach different memory.
bool FunctionImporter::areDistinct(const std::vector<ir::Expr> &arguments) const {
  std::set<ir::Variable> objects = fileScopeBuffers;
  objects.insert(nullptr);
  return aliases.parametersAreDistinct && llvm::all_of(arguments, [&](const ir::Expr &argument) {
           return !argument->type->isPointer() || argument->is<ir::IntegerConstant>() ||
                  objects.insert(aliases.objectOf(pointee(argument))).second;
         });
}

ir::Expr FunctionImporter::helperCall(const clang::FunctionDecl &callee,
                                      std::vector<ir::Expr> arguments,
                                      const clang::CallExpr &source) {
  const Location location = at(source.getBeginLoc());
  ImportedHelper helper = shared.helper(callee, areDistinct(arguments), location);
  if (arguments.size() != callee.getNumParams())
    return nullptr;
  for (const clang::VarDecl *hidden : helper.hidden) {
    const ir::Expr own = variable(*hidden, location);
    if (own->type->isArray()) // A region's private copy.
      arguments.push_back(decayed(own));
    else if (helper.function->parameters[arguments.size()].variable->type->isPointer() &&
             !own->type->isPointer())
      arguments.push_back(ir::addressOf(own));
    else
      arguments.push_back(own);
  }
  passParts(helper, source, arguments);
  const std::vector<ir::Parameter> &parameters = helper.function->parameters;

  // The helper's extents are over its own parameters; here they are over the arguments.
  std::set<ir::Variable> inExtents;
  for (const ir::Parameter &formal : parameters) {
    for (const ir::Variable &used : ir::freeVariables(zeroOf(formal.variable->type)))
      inExtents.insert(used);
  }
  ir::Substitution actuals;
  for (auto [formal, argument] : llvm::zip_equal(parameters, arguments)) {
    const ir::Type &wanted = formal.variable->type;
    if (wanted->isPointer() != argument->type->isPointer() ||
        ((wanted->isRecord() || argument->type->isRecord()) && !sameType(wanted, argument->type)))
      return nullptr;
    if (!wanted->isPointer())
      argument = ir::convert(argument, wanted);
    if (!inExtents.contains(formal.variable))
      continue;
    if (!isFixed(argument)) {
      argument = out.hold(formal.variable->name, argument);
      fixed.insert(ir::referencedVariable(argument));
    }
    actuals[formal.variable] = argument;
  }
  for (auto [formal, argument] : llvm::zip_equal(parameters, arguments))
    argument = coerce(argument, ir::substitute(formal.variable->type, actuals));
  return ir::makeExpr(helper.function->result, ir::Call{helper.function, std::move(arguments)},
                      location);
}

} // namespace hmppc::frontend
