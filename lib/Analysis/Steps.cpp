#include "hmppc/Analysis/Steps.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

namespace hmppc::analysis {

using namespace ir;

namespace {

/// By how many elements `pointer` lies beyond `start`, or null.
Expr stepOfPointer(const Expr &pointer, const Variable &start) {
  if (referencedVariable(pointer) == start)
    return constant(0, longType());
  const auto *address = pointer->as<AddressOf>();
  const auto *element = address ? address->place->as<Index>() : nullptr;
  return element && referencedVariable(element->base) == start ? element->index : nullptr;
}

} // namespace

Expr stepOf(const Expr &value, const Variable &start) {
  if (start->type->isPointer())
    return stepOfPointer(value, start);
  auto reading = start->type->isSigned ? Polynomial::Reading::Linear : Polynomial::Reading::Address;
  if (start->type->bits < 32 ||
      Polynomial::of(value, reading).coefficientOf(start) != Polynomial(1))
    return nullptr;
  return simplify(substitute(value, {{start, constant(0, start->type)}}));
}

Expr afterSteps(const Expr &start, const Expr &step, const Expr &count) {
  const Type &type = start->type;
  if (type->isInteger() && !type->isSigned)
    return add(start, multiply(convert(step, type), convert(count, type)));
  Expr distance = simplify(multiply(convert(step, longType()), count));
  return type->isPointer() ? addressOf(index(start, distance))
                           : simplify(convertExactly(add(start, distance), type));
}

} // namespace hmppc::analysis
