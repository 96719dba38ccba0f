#include "hmppc/Transform/ForwardPointers.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

namespace hmppc::transform {

using namespace ir;

namespace {

/// `place` with its subscripts declared in `out`. Null unless it lies in a named array that stays.
Expr pinned(const Expr &place, const std::string &name, const analysis::VariableSet &changing,
            Block &out) {
  if (Variable root = referencedVariable(place))
    return root->type->isPointer() && changing.contains(root) ? nullptr : place;
  if (const auto *member = place->as<Member>()) {
    Expr base = pinned(member->base, name, changing, out);
    return base ? makeExpr(place->type, Member{base, member->field}, place->location) : nullptr;
  }
  const auto *element = place->as<Index>();
  if (!element || (element->base->type->isPointer() && !element->base->is<Reference>()))
    return nullptr;
  Expr base = pinned(element->base, name, changing, out);
  return base ? index(base, declareAs(name, element->index, out), place->location) : nullptr;
}

/// `block` with `pointer[k]` as the element `k` after `target`.
Block through(const Block &block, const Variable &pointer, const Expr &target) {
  return rewriteExprs(block, [&](const Expr &expr) {
    const auto *access = expr->as<Index>();
    if (!access || referencedVariable(access->base) != pointer)
      return expr;
    if (constantValue(access->index) == 0)
      return target;
    const auto *first = target->as<Index>();
    if (!first)
      return expr;
    Expr subscript = add(convert(first->index, longType()), convert(access->index, longType()));
    return index(first->base, simplify(subscript), expr->location);
  });
}

Block forwarded(Block rest, const analysis::VariableSet &changing) {
  Block result;
  for (size_t position = 0; position < rest.size(); ++position) {
    Stmt stmt = rest[position];
    const auto *declaration = stmt->as<Declare>();
    const auto *address =
        declaration && declaration->value ? declaration->value->as<AddressOf>() : nullptr;
    Block subscripts;
    Expr target =
        address && !changing.contains(declaration->variable)
            ? pinned(address->place, declaration->variable->name + "_at", changing, subscripts)
            : nullptr;
    Block named = target ? through(rest, declaration->variable, target) : Block();
    if (target &&
        !mentions(Block(named.begin() + position + 1, named.end()), declaration->variable)) {
      append(result, subscripts);
      rest = named;
      continue;
    }
    result.push_back(
        mapBlocks(stmt, [&](const Block &inner) { return forwarded(inner, changing); }));
  }
  return result;
}

} // namespace

Block forwardPointers(const Block &block) {
  return forwarded(block, analysis::changingVariables(block));
}

} // namespace hmppc::transform
