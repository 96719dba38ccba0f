#include "Updates.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

namespace hmppc::analysis {

using namespace ir;

namespace {

Expr negated(const Expr &value) {
  return makeExpr(value->type, Unary{UnaryOp::Negate, value});
}

class LinearReader {
public:
  explicit LinearReader(const Variable &total) : total(total), ring(ringOf(total->type)) {}

  std::optional<LinearUpdate> read(const Expr &expr) const {
    if (!mentions(expr, total))
      return LinearUpdate{nullptr, inRing(expr), true};
    // A narrower type would lose bits on the way.
    if (expr->type->kind != total->type->kind || expr->type->bits < total->type->bits)
      return std::nullopt;
    if (expr->is<Reference>())
      return LinearUpdate{};
    if (const auto *conversion = expr->as<Convert>())
      return read(conversion->operand);
    if (const auto *node = expr->as<Unary>(); node && node->op == UnaryOp::Negate)
      return mapped(read(node->operand), negated);
    const auto *node = expr->as<Binary>();
    return node ? read(*node) : std::nullopt;
  }

private:
  Expr inRing(const Expr &expr) const { return convert(expr, ring); }

  std::optional<LinearUpdate> mapped(std::optional<LinearUpdate> update, ExprMapper map) const {
    if (!update)
      return std::nullopt;
    if (!update->restarts)
      update->factor = simplify(map(update->factor ? update->factor : constant(1, ring)));
    if (update->offset)
      update->offset = map(update->offset);
    return update;
  }

  std::optional<LinearUpdate> read(const Binary &node) const {
    bool isOnLeft = mentions(node.left, total);
    if (node.op == BinaryOp::Add || node.op == BinaryOp::Subtract)
      return sum(node);
    if (isOnLeft && mentions(node.right, total))
      return std::nullopt;
    Expr other = isOnLeft ? node.right : node.left;
    bool shifts = node.op == BinaryOp::ShiftLeft && isOnLeft &&
                  constantValue(other).value_or(ring->bits) < ring->bits;
    bool divides = node.op == BinaryOp::Divide && isOnLeft && ring->isFloating();
    if (node.op != BinaryOp::Multiply && !shifts && !divides)
      return std::nullopt;
    return mapped(read(isOnLeft ? node.left : node.right),
                  [&](const Expr &part) { return binary(node.op, part, inRing(other)); });
  }

  std::optional<LinearUpdate> sum(const Binary &node) const {
    std::optional<LinearUpdate> left = read(node.left);
    std::optional<LinearUpdate> right = read(node.right);
    if (node.op == BinaryOp::Subtract)
      right = mapped(right, negated);
    if (!left || !right)
      return std::nullopt;
    LinearUpdate whole = left->restarts ? *right : *left;
    if (!left->restarts && !right->restarts)
      whole.factor = add(left->factor ? left->factor : constant(1, ring),
                         right->factor ? right->factor : constant(1, ring));
    whole.offset = left->offset && right->offset ? add(left->offset, right->offset)
                   : left->offset                ? left->offset
                                                 : right->offset;
    return whole;
  }

  const Variable &total;
  Type ring;
};

BinaryOp mirrored(BinaryOp op) {
  switch (op) {
  case BinaryOp::Less:
    return BinaryOp::Greater;
  case BinaryOp::LessEqual:
    return BinaryOp::GreaterEqual;
  case BinaryOp::Greater:
    return BinaryOp::Less;
  default:
    return BinaryOp::LessEqual;
  }
}

/// For operands that are ordered.
BinaryOp opposite(BinaryOp op) {
  switch (op) {
  case BinaryOp::Less:
    return BinaryOp::GreaterEqual;
  case BinaryOp::LessEqual:
    return BinaryOp::Greater;
  case BinaryOp::Greater:
    return BinaryOp::LessEqual;
  default:
    return BinaryOp::Less;
  }
}

} // namespace

Type ringOf(const Type &number) {
  return number->isFloating() ? number : integerType(std::max(number->bits, 32U), false);
}

std::optional<LinearUpdate> linearUpdate(const Expr &value, const Variable &total) {
  return LinearReader(total).read(value);
}

Expr applied(const LinearUpdate &update, const Expr &value) {
  if (update.restarts)
    return update.offset;
  Expr scaled = update.factor ? multiply(update.factor, value) : value;
  return update.offset ? add(scaled, update.offset) : scaled;
}

Expr withoutWidening(Expr expr) {
  while (const auto *conversion = expr->as<Convert>()) {
    const Type &from = conversion->operand->type;
    bool widensFloat =
        from->isFloating() && expr->type->isFloating() && from->bits < expr->type->bits;
    if (!widensFloat && !preservesValue(expr))
      break;
    expr = conversion->operand;
  }
  return expr;
}

std::optional<Contest> contestOf(const Expr &test,
                                 llvm::function_ref<bool(const Variable &)> isBest) {
  if (const auto *negation = test->as<Unary>(); negation && negation->op == UnaryOp::Not) {
    std::optional<Contest> contest = contestOf(negation->operand, isBest);
    if (contest) {
      contest->comparison = opposite(contest->comparison);
      contest->takesUnordered = !contest->takesUnordered && contest->candidate->type->isFloating();
    }
    return contest;
  }
  const auto *node = test->as<Binary>();
  if (!node || node->op < BinaryOp::Less || node->op > BinaryOp::GreaterEqual)
    return std::nullopt;
  if (Variable best = referencedVariable(withoutWidening(node->right)); best && isBest(best))
    return Contest{best, node->left, node->op};
  if (Variable best = referencedVariable(withoutWidening(node->left)); best && isBest(best))
    return Contest{best, node->right, mirrored(node->op)};
  return std::nullopt;
}

} // namespace hmppc::analysis
