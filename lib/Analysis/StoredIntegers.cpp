#include "StoredIntegers.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// The variable in which, or in whose first element, `place` has a constant offset. Else null.
Variable holderOf(const Expr &place) {
  if (const auto *member = place->as<Member>())
    return member->base->type->record->fields[member->field].bitWidth ? nullptr
                                                                      : holderOf(member->base);
  const auto *element = place->as<Index>();
  if (!element)
    return place->type->isRecord() ? referencedVariable(place) : nullptr;
  int64_t subscript = constantValue(element->index).value_or(-1);
  const Type &array = element->base->type;
  if (array->isPointer())
    return subscript == 0 && !place->type->isArray() ? referencedVariable(element->base) : nullptr;
  return subscript >= 0 && subscript < constantValue(array->extent) ? holderOf(element->base)
                                                                    : nullptr;
}

} // namespace

std::pair<Function, std::vector<StoredInteger>>
nameStoredIntegers(const Function &function, llvm::ArrayRef<ParameterUse> uses) {
  std::vector<StoredInteger> integers;
  auto name = [&](const Expr &expr) {
    Variable holder = expr->type->isInteger() ? holderOf(expr) : nullptr;
    const auto *use = llvm::find_if(uses, [&](auto &other) { return other.parameter == holder; });
    if (use == uses.end() || use->isWritten)
      return expr;
    for (const StoredInteger &known : integers)
      if (sameExpr(known.place, expr))
        return reference(known.name);
    Variable variable = makeVariable(holder->name, expr->type);
    integers.push_back({variable, expr, static_cast<unsigned>(use - uses.begin())});
    return reference(variable);
  };
  auto keepAddress = [&](const Expr &expr) {
    const auto *address = expr->as<AddressOf>();
    for (const StoredInteger &known : integers)
      if (address && referencedVariable(address->place) == known.name)
        return makeExpr(expr->type, AddressOf{known.place});
    return expr;
  };

  Function named = function;
  named.body = rewriteExprs(function.body, [&](const Expr &e) { return keepAddress(name(e)); });
  for (const StoredInteger &integer : integers)
    named.parameters.push_back({integer.name, nullptr});
  return {std::move(named), std::move(integers)};
}

} // namespace hmppc::analysis
