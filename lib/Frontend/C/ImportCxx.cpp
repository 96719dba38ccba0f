#include "Cxx.h"
#include "Importer.h"
#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

// What C++ makes of code that keeps to C, and references, which become pointers.
namespace hmppc::frontend {

using llvm::dyn_cast;
using llvm::isa;

namespace {

/// The expression that `source` only wraps, or null.
const clang::Expr *unwrapped(const clang::Expr &source) {
  if (const auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(&source))
    return argument->getExpr();
  if (const auto *member = dyn_cast<clang::CXXDefaultInitExpr>(&source))
    return member->getExpr();
  const auto *wrapper = dyn_cast<clang::FullExpr>(&source);
  return wrapper ? wrapper->getSubExpr() : nullptr;
}

} // namespace

bool isComputedPlace(const clang::Expr &written) {
  const clang::Expr *source = written.IgnoreParens();
  if (const auto *cast = dyn_cast<clang::CastExpr>(source))
    return cast->getCastKind() == clang::CK_NoOp && isComputedPlace(*cast->getSubExpr());
  if (const auto *prefixed = dyn_cast<clang::UnaryOperator>(source))
    return prefixed->isIncrementDecrementOp();
  if (const clang::Expr *inner = unwrapped(*source))
    return isComputedPlace(*inner);
  const auto *call = dyn_cast<clang::CallExpr>(source);
  return isa<clang::BinaryOperator, clang::AbstractConditionalOperator,
             clang::MaterializeTemporaryExpr>(source) ||
         (call && (isStandardChoice(*call) || isPlainAssignment(*call)));
}

ir::Expr FunctionImporter::temporary(const ir::Expr &given, const ir::Type &wanted) {
  const ir::Variable object = ir::makeVariable("temporary", wanted, given->location);
  out.emit(ir::declare(object, out.reclaim(coerce(given, wanted)), given->location));
  aliases.addressTaken.insert(object);
  return ir::reference(object, given->location);
}

ir::Expr FunctionImporter::cxxValue(const clang::Expr &source) {
  const Location location = at(source.getExprLoc());
  if (const clang::Expr *inner = unwrapped(source))
    return value(*inner);
  if (const auto *made = dyn_cast<clang::MaterializeTemporaryExpr>(&source))
    return value(*made->getSubExpr());
  if (isa<clang::CXXScalarValueInitExpr>(source))
    return zeroOf(type(source.getType(), location));
  if (isa<clang::InitListExpr>(source) && !source.isGLValue()) {
    const ir::Variable object = ir::makeVariable("literal", type(source.getType(), location));
    initialise(object, source, location);
    return ir::reference(object, location);
  }
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(&source);
  if (!construction || !construction->getConstructor()->isTrivial())
    return nullptr;
  return construction->getNumArgs() == 0 ? zeroOf(type(source.getType(), location))
                                         : value(*construction->getArg(0));
}

ir::Expr FunctionImporter::cxxPlace(const clang::Expr &source) {
  const Location location = at(source.getExprLoc());
  if (const clang::Expr *inner = unwrapped(source))
    return place(*inner);
  if (const auto *conversion = dyn_cast<clang::CastExpr>(&source)) {
    if (conversion->getCastKind() == clang::CK_NoOp && !isa<clang::CXXConstCastExpr>(source))
      return place(*conversion->getSubExpr());
    refuse(location, "a cast to a reference cannot run on a device",
           "copy the bytes with 'memcpy', or use a union");
  }
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&source)) {
    const ir::Expr chosen = out.choose(
        fullCondition(*choice->getCond()), [&] { return address(*choice->getTrueExpr()); },
        [&] { return address(*choice->getFalseExpr()); });
    return ir::index(chosen, ir::constant(0), location);
  }
  const auto *invocation = dyn_cast<clang::CallExpr>(&source);
  if (invocation && !isComputedPlace(source))
    return call(*invocation, true);
  if (isComputedPlace(source))
    refuse(location, "a reference to the result of this operation cannot be kept on a device",
           "put the result in a variable first");
  return nullptr;
}

ir::Expr FunctionImporter::referenceArgument(const clang::CallExpr &source, unsigned position) {
  const clang::Expr &argument = *source.getArg(position);
  if (!mayPassCopy(source, position))
    return address(argument);
  const ir::Type wanted = type(argument.getType(), at(argument.getExprLoc()));
  if (isComputedPlace(argument))
    return ir::addressOf(temporary(value(argument), wanted));
  // A variable that nothing points to stays so: it may count a loop.
  const ir::Expr object = place(argument);
  const ir::Variable owner = ir::owningVariable(object);
  const bool isCopied = (owner && !aliases.addressTaken.contains(owner)) || isMisaligned(object);
  return ir::addressOf(isCopied ? temporary(object, wanted) : object);
}

ir::Expr FunctionImporter::standardCall(const clang::CallExpr &source) {
  const Location location = at(source.getBeginLoc());
  const std::string name = source.getDirectCallee()->getNameAsString();
  if (isStandardChoice(source)) {
    std::vector<ir::Expr> values;
    for (const clang::Expr *argument : source.arguments()) {
      const ir::Expr given = coerce(value(*argument), type(source.getType(), location));
      const bool isCheap = analysis::isPlace(given) || given->type->isInteger();
      values.push_back(isCheap ? given : out.hold("value", given));
    }
    // Of two that are equal or unordered, each gives the first.
    if (name == "max")
      return ir::select(ir::less(values[0], values[1]), values[1], values[0]);
    const ir::Expr least = ir::select(ir::less(values.back(), values[0]), values.back(), values[0]);
    return name == "min" ? least : ir::select(ir::less(values[0], values[1]), values[1], least);
  }
  if (name != "swap" || source.getNumArgs() != 2 || source.getArg(0)->getType()->isArrayType())
    return nullptr;
  for (const clang::Expr *argument : source.arguments())
    out.collect([&] { assignedPlace(*argument); }); // It refuses the rows of a table.
  const ir::Expr first = out.hold("first", address(*source.getArg(0)));
  const ir::Expr second = out.hold("second", address(*source.getArg(1)));
  const ir::Expr old = out.hold("old", pointee(first));
  out.store(pointee(first), pointee(second), location);
  out.store(pointee(second), old, location);
  return old;
}

void FunctionImporter::declareReference(const clang::VarDecl &source) {
  const Location location = at(source.getLocation());
  if (source.isStaticLocal() || isa<clang::DecompositionDecl>(source))
    refuse(location, "this kind of reference cannot be used on a device", "declare a pointer");
  const ir::Expr target = address(*source.getInit());
  const ir::Variable pointer = ir::makeVariable(source.getNameAsString(), target->type, location);
  fixed.insert(pointer);
  aliases.origins[pointer] = aliases.objectOf(pointee(target));
  out.emit(ir::declare(pointer, out.reclaim(target), location));
  places[&source] = ir::index(ir::reference(pointer), ir::constant(0), location);
}

/// Gives the parameter, which is not among the function's yet.
ir::Parameter FunctionImporter::referenceParameter(const clang::VarDecl &source) {
  const Location location = at(source.getLocation());
  const clang::QualType object = objectTypeOf(source);
  std::vector<ir::Parameter> &parameters = imported.function.parameters;
  if (&definition == &shared.codelet) {
    places[&source] =
        outerVariable(source, object, !isPassedByAddress(source.getType(), context), location);
    const ir::Parameter result = parameters.back();
    parameters.pop_back();
    return result;
  }
  const ir::Variable pointer =
      ir::makeVariable(source.getNameAsString(), type(source.getType(), location), location);
  fixed.insert(pointer);
  aliases.pointerParameters.insert(pointer);
  places[&source] = ir::index(ir::reference(pointer), ir::constant(0), location);
  return {pointer, nullptr};
}

} // namespace hmppc::frontend
