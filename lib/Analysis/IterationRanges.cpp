/// Interval arithmetic, for what isl cannot bound.
#include "Iterations.h"

#include "hmppc/IR/Build.h"

namespace hmppc::analysis {

using namespace ir;

namespace {

Expr negated(const Expr &expr) {
  return tidy(subtract(number(0), expr));
}

} // namespace

Expr Iterations::least(const Expr &first, const Expr &second) {
  if (isNeverNegative(subtract(second, first)))
    return first;
  return isNeverNegative(subtract(first, second)) ? second : binary(BinaryOp::Min, first, second);
}

Expr Iterations::greatest(const Expr &first, const Expr &second) {
  if (isNeverNegative(subtract(first, second)))
    return first;
  return isNeverNegative(subtract(second, first)) ? second : binary(BinaryOp::Max, first, second);
}

Expr Iterations::magnitude(const Expr &expr) {
  return greatest(expr, negated(expr));
}

std::optional<Interval> Iterations::rangeOfProduct(llvm::ArrayRef<Expr> factors) {
  if (factors.size() == 1)
    return rangeOfOperation(factors.front());
  Interval whole{number(1), number(1)};
  for (const Expr &factor : factors) {
    std::optional<Interval> range = rangeOf(convert(factor, longType()));
    if (!range)
      return std::nullopt;
    whole = product(whole, *range);
  }
  return whole;
}

Interval Iterations::product(const Interval &left, const Interval &right) {
  auto times = [](const Expr &first, const Expr &second) { return tidy(multiply(first, second)); };
  auto scaled = [&](const Expr &scale) -> Interval {
    Expr low = times(right.low, scale);
    Expr high = times(right.high, scale);
    if (sameExpr(low, high) || isNeverNegative(scale))
      return {low, high};
    if (isNeverNegative(negated(scale)))
      return {high, low};
    return {binary(BinaryOp::Min, low, high), binary(BinaryOp::Max, low, high)};
  };
  if (sameExpr(left.low, left.high))
    return scaled(left.low);
  if (isNeverNegative(left.low) && isNeverNegative(right.low))
    return {times(left.low, right.low), times(left.high, right.high)};
  Interval first = scaled(left.low);
  Interval second = scaled(left.high);
  return {least(first.low, second.low), greatest(first.high, second.high)};
}

std::optional<Interval> Iterations::rangeOfOperation(BinaryOp op, const Interval &left,
                                                     const Interval &right) {
  using enum BinaryOp;
  auto apply = [&](const Expr &first, const Expr &second) {
    return tidy(binary(op, first, second));
  };
  switch (op) {
  case Add:
  case Min:
  case Max:
    return Interval{apply(left.low, right.low), apply(left.high, right.high)};
  case Subtract:
    return Interval{apply(left.low, right.high), apply(left.high, right.low)};
  case Multiply:
    return product(left, right);
  case Divide:
  case ShiftRight: {
    if (!sameExpr(right.low, right.high)) // The result is no farther from zero.
      return Interval{op == Divide && !isNeverNegative(right.low)
                          ? negated(greatest(magnitude(left.low), magnitude(left.high)))
                          : least(left.low, number(0)),
                      greatest(magnitude(left.low), magnitude(left.high))};
    Interval ends{apply(left.low, right.low), apply(left.high, right.low)};
    if (op == ShiftRight || isNeverNegative(right.low))
      return ends;
    return Interval{binary(Min, ends.low, ends.high), binary(Max, ends.low, ends.high)};
  }
  case Modulo:
    return Interval{number(0), tidy(add(right.high, -1))};
  case Remainder: {
    Expr most = tidy(add(greatest(right.high, negated(right.low)), -1));
    Interval any{greatest(least(left.low, number(0)), negated(most)),
                 least(greatest(left.high, number(0)), most)};
    if (!sameExpr(right.low, right.high))
      return any;
    // A range that holds no multiple of the divisor keeps its order.
    Expr isShort = equal(binary(Divide, left.low, right.low), binary(Divide, left.high, right.low));
    return Interval{tidy(select(isShort, apply(left.low, right.low), any.low)),
                    tidy(select(isShort, apply(left.high, right.low), any.high))};
  }
  case BitAnd:
  case BitOr:
  case BitXor: {
    Expr bothPositive = lessEqual(number(0), least(left.low, right.low));
    Expr sum = tidy(add(left.high, right.high));
    Expr wide = tidy(add(add(greatest(magnitude(left.low), magnitude(left.high)),
                             greatest(magnitude(right.low), magnitude(right.high))),
                         1));
    if (op == BitAnd) {
      Expr oneIsPositive = lessEqual(number(0), greatest(left.low, right.low));
      Expr high = select(bothPositive, least(left.high, right.high),
                         select(lessEqual(number(0), right.low), right.high, wide));
      return Interval{tidy(select(oneIsPositive, number(0), negated(wide))), tidy(high)};
    }
    return Interval{tidy(select(bothPositive, number(0), negated(wide))),
                    tidy(select(bothPositive, sum, wide))};
  }
  default:
    return std::nullopt;
  }
}

std::optional<Interval> Iterations::rangeOfOperation(const Expr &expr) {
  if (const auto *choice = expr->as<Select>()) {
    std::optional<Interval> first = rangeOf(choice->whenTrue);
    std::optional<Interval> second = first ? rangeOf(choice->whenFalse) : std::nullopt;
    if (!second)
      return std::nullopt;
    return Interval{least(first->low, second->low), greatest(first->high, second->high)};
  }
  if (const auto *node = expr->as<Unary>(); node && node->op == UnaryOp::Negate)
    return rangeOfOperation(subtract(number(0), node->operand));
  const auto *node = expr->as<Binary>();
  if (!node || !sameType(node->left->type, longType()))
    return std::nullopt;
  std::optional<Interval> left = rangeOf(node->left);
  std::optional<Interval> right = left ? rangeOf(node->right) : std::nullopt;
  return right ? rangeOfOperation(node->op, *left, *right) : std::nullopt;
}

} // namespace hmppc::analysis
