#include "Importer.h"
#include "hmppc/IR/Build.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace hmppc::frontend {

using llvm::dyn_cast;
using llvm::isa;

namespace {

bool isZero(const clang::Expr &filler) {
  if (const auto *list = dyn_cast<clang::InitListExpr>(&filler))
    return llvm::all_of(list->inits(), [](const clang::Expr *part) { return isZero(*part); }) &&
           (!list->hasArrayFiller() || isZero(*list->getArrayFiller()));
  const auto *construction = dyn_cast<clang::CXXConstructExpr>(&filler);
  return isa<clang::ImplicitValueInitExpr>(filler) ||
         (construction && construction->getConstructor()->isTrivial());
}

} // namespace

void FunctionImporter::initialise(const ir::Variable &target, const clang::Expr &source,
                                  const Location &location) {
  ir::Block fixUps;
  const ir::Expr initial = initialValue(ir::reference(target, location), source, fixUps);
  if (target->type->isPointer() && fixed.contains(target))
    aliases.origins[target] = aliases.objectOf(pointee(initial));
  out.emit(ir::declare(target, out.reclaim(initial), location));
  out.emit(fixUps);
}

ir::Expr FunctionImporter::initialValue(const ir::Expr &target, const clang::Expr &written,
                                        ir::Block &fixUps) {
  const clang::Expr &source = *written.IgnoreParens();
  const ir::Type &wanted = target->type;
  if (isa<clang::ImplicitValueInitExpr>(source))
    return zeroOf(wanted);
  if (const auto *list = dyn_cast<clang::InitListExpr>(&source))
    return initialList(target, *list, fixUps);
  if (wanted->isInteger() && source.getType()->isPointerType())
    return hostAddress(source);
  if (!wanted->isArray())
    return converted(value(source), wanted);
  if (const auto *wrapper = dyn_cast<clang::FullExpr>(&source))
    return initialValue(target, *wrapper->getSubExpr(), fixUps);
  const auto *text = dyn_cast<clang::StringLiteral>(source.IgnoreParenImpCasts());
  if (!text)
    refuseConstruct(source, target->location);
  ir::Aggregate characters;
  const int64_t length = std::min<int64_t>(text->getLength(), *ir::constantValue(wanted->extent));
  for (int64_t position = 0; position < length; ++position)
    characters.elements.push_back(ir::constant(text->getCodeUnit(position), wanted->element));
  return ir::makeExpr(wanted, std::move(characters), target->location);
}

ir::Expr FunctionImporter::initialList(const ir::Expr &target, const clang::InitListExpr &list,
                                       ir::Block &fixUps) {
  const ir::Type &wanted = target->type;
  if (wanted->isArray() && !ir::constantBytes(wanted))
    refuse(target->location, "an array of run-time length has an initialiser",
           "fill it with a loop or with 'memset'");
  if (list.hasArrayFiller() && !isZero(*list.getArrayFiller()))
    refuse(target->location, "the rest of this array is filled with default members",
           "list all of its elements");
  if (list.getNumInits() == 0)
    return zeroOf(wanted);
  if (list.isStringLiteralInit() || !(wanted->isArray() || wanted->isRecord()) ||
      (wanted->isComplex() && list.getNumInits() == 1) || list.isTransparent())
    return initialValue(target, *list.getInit(0), fixUps);

  const bool hasEffects = list.HasSideEffects(context);
  auto part = [&](const ir::Expr &partPlace, const clang::Expr &source) {
    return out.sequenceValue([&] {
      const ir::Expr initial = initialValue(partPlace, source, fixUps);
      return hasEffects && (!initial->is<ir::Aggregate>() || initial->type->isComplex())
                 ? out.hold("element", initial)
                 : initial;
    });
  };
  const clang::FieldDecl *chosen = list.getInitializedFieldInUnion();
  if (chosen && chosen->getFieldIndex() != 0) {
    const ir::Expr member = memberOf(target, chosen->getFieldIndex(), target->location);
    const size_t position = fixUps.size();
    ir::Block stores;
    assignPiecewise(member, part(member, *list.getInit(0)), target->location, stores);
    fixUps.insert(fixUps.begin() + position, stores.begin(), stores.end());
    return zeroOf(wanted);
  }

  std::vector<ir::Expr> elements;
  for (const clang::Expr *source : list.inits()) {
    while (wanted->isRecord() && wanted->record->fields[elements.size()].name.empty())
      elements.push_back(zeroOf(wanted->record->fields[elements.size()].type));
    elements.push_back(part(wanted->isArray() ? ir::index(target, ir::constant(elements.size()))
                                              : memberOf(target, elements.size()),
                            *source));
  }
  return ir::makeExpr(wanted, ir::Aggregate{std::move(elements)}, target->location);
}

} // namespace hmppc::frontend
