#include "hmppc/Frontend/ImportAliases.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::frontend {

using namespace ir;

namespace {

/// The member that `place` selects directly from a variable or its elements, or null.
const Member *outermostMember(const Expr &place) {
  if (const auto *element = place->as<Index>())
    return outermostMember(element->base);
  const auto *member = place->as<Member>();
  if (!member)
    return nullptr;
  Expr base = member->base;
  while (base->is<Index>())
    base = base->as<Index>()->base;
  return base->is<Reference>() ? member : outermostMember(base);
}

bool areDifferentFields(const Expr &first, const Expr &second) {
  const Member *left = outermostMember(first);
  const Member *right = outermostMember(second);
  return left && right && left->field != right->field &&
         sameType(left->base->type, right->base->type) && !left->base->type->record->isUnion;
}

std::vector<Expr> writesOf(const Block &block) {
  std::vector<Expr> writes;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *assignment = stmt->as<Assign>())
      writes.push_back(assignment->place);
    if (const auto *declaration = stmt->as<Declare>())
      writes.push_back(reference(declaration->variable));
  });
  walkExprs(block, [&](const Expr &expr) {
    const auto *call = expr->as<Call>();
    if (!call)
      return;
    for (const Expr &argument : call->arguments) {
      if (argument->type->isPointer())
        writes.push_back(pointee(argument));
    }
  });
  return writes;
}

} // namespace

Expr pointee(const Expr &pointer) {
  return makeExpr(pointer->type->element, Index{pointer, constant(0)});
}

bool isOverVariablesOnly(const Expr &expr) {
  bool result = true;
  walk(expr, [&](const Expr &part) {
    result = result && !part->is<Index>() && !part->is<Member>() && !part->is<Call>();
  });
  return result;
}

Variable Aliases::objectOf(const Expr &place) const {
  if (const auto *member = place->as<Member>())
    return objectOf(member->base);
  const auto *element = place->as<Index>();
  if (!element)
    return referencedVariable(place);
  const Expr &base = element->base;
  if (base->type->isArray())
    return objectOf(base);
  if (const auto *address = base->as<AddressOf>())
    return objectOf(address->place);
  if (const auto *conversion = base->as<Convert>())
    return objectOf(pointee(conversion->operand));
  const Variable pointer = referencedVariable(base);
  if (origins.contains(pointer))
    return origins.at(pointer);
  return pointerParameters.contains(pointer) ? pointer : nullptr;
}

bool Aliases::mayOverlap(const Expr &first, const Expr &second) const {
  // A parameter itself is never written, whatever becomes of its memory.
  if (pointerParameters.contains(referencedVariable(first)) ||
      pointerParameters.contains(referencedVariable(second)))
    return false;
  const Variable left = objectOf(first);
  const Variable right = objectOf(second);
  if (!left || !right) {
    const Variable &known = left ? left : right;
    return !known || pointerParameters.contains(known) || addressTaken.contains(known);
  }
  if (left == right)
    return !areDifferentFields(first, second);
  return !parametersAreDistinct && pointerParameters.contains(left) &&
         pointerParameters.contains(right);
}

bool Aliases::isInvariant(const Expr &expr, const Block &block) const {
  std::vector<Expr> reads;
  analysis::forEachRead(expr, [&](const Expr &read) { reads.push_back(read); });
  if (reads.empty())
    return true;
  return llvm::none_of(writesOf(block), [&](const Expr &write) {
    return llvm::any_of(reads, [&](const Expr &read) { return mayOverlap(read, write); });
  });
}

} // namespace hmppc::frontend
