#include "hmppc/Analysis/Elements.h"

#include "AccessModel.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Of a place, or of what a pointer points to.
std::optional<Element> locate(const Expr &expr) {
  if (Variable array = referencedVariable(expr))
    return Element{array, {}};
  if (const auto *address = expr->as<AddressOf>())
    return address->place->is<Index>() ? locate(address->place) : std::nullopt;
  if (const auto *cast = expr->as<Convert>())
    return cast->operand->type->isPointer() ? locate(cast->operand) : std::nullopt;
  const auto *access = expr->as<Index>();
  auto element = access && !expr->type->isPointer() ? locate(access->base) : std::nullopt;
  if (!element)
    return std::nullopt;
  auto read = [](const Expr &count) { return Polynomial::of(count, Polynomial::Reading::Address); };
  element->offset = element->offset + read(access->index) * read(elementCount(expr->type));
  return element;
}

Expr startOf(const Variable &array) {
  return addressOf(index(reference(array), constant(0)));
}

/// The products of unknown values in `offset`, each with its known coefficient.
std::vector<std::pair<Polynomial, Polynomial>> splitByKnowledge(const Polynomial &offset,
                                                                const VariableSet &varying) {
  std::vector<std::pair<Polynomial, Polynomial>> parts{
      {Polynomial(1), Polynomial(offset.constant())}};
  for (const Polynomial::Term &term : offset.terms()) {
    Polynomial unknown(1);
    Polynomial known(term.coefficient);
    for (const Expr &factor : term.factors) {
      Polynomial &side = mentionsAny(factor, varying) || mayTrap(factor) ? unknown : known;
      side = side * Polynomial::atom(factor);
    }
    auto like = llvm::find_if(parts, [&](const auto &part) { return part.first == unknown; });
    if (like == parts.end())
      parts.emplace_back(unknown, known);
    else
      like->second = like->second + known;
  }
  return parts;
}

Polynomial withoutMultiples(const Polynomial &sum, int64_t width) {
  return sum.divide(Polynomial(width)).second;
}

} // namespace

Expr Element::place() const {
  return index(convert(startOf(array), pointerTo(innermostElement(array->type))),
               offset.toExpr(longType()));
}

std::optional<int64_t> Element::stride(const Variable &counter) const {
  auto slope = offset.coefficientOf(counter);
  return slope && slope->isConstant() ? std::optional(slope->constant()) : std::nullopt;
}

Element Element::at(const Variable &counter, const Polynomial &value) const {
  return {array,
          offset + *offset.coefficientOf(counter) * (value - Polynomial::atom(reference(counter)))};
}

std::optional<Element> elementAt(const Expr &place) {
  auto element = place->is<Index>() && isNumber(place->type) ? locate(place) : std::nullopt;
  bool isOfItsArray = element && sameType(innermostElement(element->array->type), place->type);
  return isOfItsArray ? element : std::nullopt;
}

std::optional<Polynomial> slackOf(const Expr &condition) {
  const auto *test = condition->as<Binary>();
  if (!test || test->op < BinaryOp::Less || test->op > BinaryOp::GreaterEqual ||
      !test->left->type->isInteger() || mayTrap(condition))
    return std::nullopt;
  Polynomial gap = Polynomial::of(test->left) - Polynomial::of(test->right);
  bool leftIsLess = test->op == BinaryOp::Less || test->op == BinaryOp::LessEqual;
  bool isStrict = test->op == BinaryOp::Less || test->op == BinaryOp::Greater;
  return gap * (leftIsLess ? -1 : 1) - Polynomial(isStrict);
}

bool isNumber(const Type &type) {
  return type->isInteger() || type->isFloating();
}

int64_t bytesOf(const Type &number) {
  return static_cast<int64_t>(*constantBytes(number));
}

void forEachCertainLoad(const Expr &expr, llvm::function_ref<void(const Expr &)> visit) {
  auto recurse = [&](const Expr &operand) { forEachCertainLoad(operand, visit); };
  const auto *node = expr->as<Binary>();
  if (const auto *choice = expr->as<Select>()) {
    recurse(choice->condition);
  } else if (node && (node->op == BinaryOp::And || node->op == BinaryOp::Or)) {
    recurse(node->left);
  } else if (const auto *address = expr->as<AddressOf>()) {
    forEachAddressOperand(address->place, recurse);
  } else if (isPlace(expr) && !expr->is<Reference>()) {
    forEachAddressOperand(expr, recurse);
    visit(expr);
  } else {
    forEachOperand(expr, recurse);
  }
}

bool namesItsArrays(const Block &block, const PointsTo &pointsTo) {
  bool names = true;
  walkExprs(block, [&](const Expr &expr) {
    if (expr->type->isPointer() && expr->is<Reference>())
      names &= pointsTo.isParameter(referencedVariable(expr));
    else if (expr->type->isPointer())
      names &= expr->is<AddressOf>() || expr->is<Convert>();
  });
  return names;
}

Expr isAligned(const Element &element, int64_t width, const VariableSet &varying) {
  Expr address = convert(startOf(element.array), integerType(64, false));
  int64_t bytes = width * bytesOf(innermostElement(element.array->type));
  std::vector<Expr> conditions{equal(remainder(address, bytes), constant(0))};
  for (const auto &[unknown, known] : splitByKnowledge(element.offset, varying)) {
    Polynomial rest = withoutMultiples(known, width);
    if (rest.isZero())
      continue;
    if (rest.isConstant())
      return nullptr;
    if (rest.terms().front().coefficient < 0)
      rest = rest * -1;
    conditions.push_back(equal(remainder(rest.toExpr(longType()), width), constant(0)));
  }
  return simplify(allOf(conditions));
}

bool isOnlyNameFor(const Expr &place, const Block &block, const Context &context) {
  VariableSet objects = context.pointsTo().objectsAt(place);
  if (objects.size() != 1)
    return false;
  AccessModel model(block, context);
  auto isOther = [&](const Access &access) {
    return access.object == *objects.begin() && !sameExpr(access.place, place);
  };
  if (llvm::none_of(model.list.accesses, isOther))
    return true;
  try {
    model.sets.resetQuota();
    std::vector<Access> accesses = model.comparableAccesses(*objects.begin());
    const Access &own = *llvm::find_if_not(accesses, isOther);
    return llvm::all_of(llvm::make_filter_range(accesses, isOther), [&](const Access &other) {
      return model.touchSameLocation(own, other)
          .intersect(model.domain(other, Side::Second))
          .is_empty();
    });
  } catch (const isl::exception &) {
    return false;
  }
}

} // namespace hmppc::analysis
