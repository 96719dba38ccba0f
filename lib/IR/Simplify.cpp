#include "hmppc/IR/Simplify.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hmppc::ir {
namespace {

bool isComparison(BinaryOp op) {
  return op >= BinaryOp::Less && op <= BinaryOp::NotEqual;
}

/// Whether the value is always 0 or 1.
bool isTruthValue(const Expr &expr) {
  if (const auto *node = expr->as<Binary>())
    return isComparison(node->op) || node->op == BinaryOp::And || node->op == BinaryOp::Or;
  const auto *unary = expr->as<Unary>();
  return unary && unary->op == UnaryOp::Not;
}

std::optional<int64_t> fold(BinaryOp op, const Type &type, int64_t leftBits, int64_t rightBits) {
  llvm::APSInt left(llvm::APInt(64, leftBits), !type->isSigned);
  llvm::APSInt right(llvm::APInt(64, rightBits), !type->isSigned);
  auto bits = [](const llvm::APSInt &value) { return std::optional(value.getSExtValue()); };
  bool canShift = rightBits >= 0 && rightBits < type->bits;
  switch (op) {
  case BinaryOp::Add:
    return bits(left + right);
  case BinaryOp::Subtract:
    return bits(left - right);
  case BinaryOp::Multiply:
    return bits(left * right);
  case BinaryOp::Divide:
    return rightBits == 0 ? std::nullopt : bits(left / right);
  case BinaryOp::Remainder:
    return rightBits == 0 ? std::nullopt : bits(left % right);
  case BinaryOp::Modulo:
    return rightBits <= 0 ? std::nullopt : bits((left % right + right) % right);
  case BinaryOp::ShiftLeft:
    return canShift ? bits(left << rightBits) : std::nullopt;
  case BinaryOp::ShiftRight:
    return canShift ? bits(left >> rightBits) : std::nullopt;
  case BinaryOp::BitAnd:
    return leftBits & rightBits;
  case BinaryOp::BitOr:
    return leftBits | rightBits;
  case BinaryOp::BitXor:
    return leftBits ^ rightBits;
  case BinaryOp::Less:
    return left < right;
  case BinaryOp::LessEqual:
    return left <= right;
  case BinaryOp::Greater:
    return left > right;
  case BinaryOp::GreaterEqual:
    return left >= right;
  case BinaryOp::Equal:
    return left == right;
  case BinaryOp::NotEqual:
    return left != right;
  case BinaryOp::And:
    return leftBits && rightBits;
  case BinaryOp::Or:
    return leftBits || rightBits;
  case BinaryOp::Min:
    return bits(std::min(left, right));
  case BinaryOp::Max:
    return bits(std::max(left, right));
  }
  return std::nullopt;
}

Expr simplifySum(const Expr &expr) {
  if (!expr->type->isInteger() || !expr->type->isSigned)
    return expr;
  Expr collected = Polynomial::of(expr, Polynomial::Reading::Linear).toExpr(expr->type);
  return collected != expr && operationCount(collected) < operationCount(expr) ? collected : expr;
}

Expr simplifyLogic(const Expr &expr, const Binary &node) {
  bool neutral = node.op == BinaryOp::And;
  for (const auto &[known, other] :
       {std::pair(node.left, node.right), std::pair(node.right, node.left)}) {
    auto value = constantValue(known);
    if (value && (*value != 0) != neutral)
      return constant(!neutral);
    if (value && isTruthValue(other))
      return other;
  }
  return expr;
}

Expr simplifyBinary(const Expr &expr, const Binary &node) {
  auto left = constantValue(node.left);
  auto right = constantValue(node.right);
  if (left && right && node.left->type->isInteger())
    if (auto value = fold(node.op, node.left->type, *left, *right))
      return constant(*value, expr->type);
  if (node.op == BinaryOp::And || node.op == BinaryOp::Or)
    return simplifyLogic(expr, node);
  if (!node.left->type->isInteger())
    return expr;
  bool scales = node.op == BinaryOp::Multiply || node.op == BinaryOp::Divide;
  bool shifts = node.op == BinaryOp::Add || node.op == BinaryOp::Subtract;
  if ((scales && right == 1) || (shifts && right == 0))
    return node.left;
  if ((node.op == BinaryOp::Multiply && left == 1) || (node.op == BinaryOp::Add && left == 0))
    return node.right;
  if (node.op == BinaryOp::Add && expr->type->isSigned && right.value_or(0) < 0 &&
      llvm::isInt<31>(*right))
    return simplifySum(add(node.left, *right));
  bool vanishes = node.op == BinaryOp::Multiply && (left == 0 || right == 0);
  if (vanishes || (node.op == BinaryOp::Remainder && right == 1))
    return constant(0, expr->type);

  bool picks = node.op == BinaryOp::Min || node.op == BinaryOp::Max;
  if (!picks && !isComparison(node.op))
    return simplifySum(expr);
  Polynomial gap = Polynomial::of(node.left, Polynomial::Reading::Linear) -
                   Polynomial::of(node.right, Polynomial::Reading::Linear);
  if (!gap.isConstant())
    return expr;
  if (picks)
    return (gap.constant() < 0) == (node.op == BinaryOp::Min) ? node.left : node.right;
  return constant(*fold(node.op, longType(), gap.constant(), 0));
}

Expr simplifyUnary(const Expr &expr, const Unary &node) {
  auto value = constantValue(node.operand);
  if (value && node.op == UnaryOp::Not)
    return constant(*value == 0);
  if (value && node.op == UnaryOp::BitNot)
    return constant(~*value, expr->type);
  if (value)
    return constant(static_cast<int64_t>(-static_cast<uint64_t>(*value)), expr->type);
  return simplifySum(expr);
}

Expr simplifyConversion(const Expr &expr, const Convert &node) {
  if (sameType(expr->type, node.operand->type))
    return node.operand;
  if (!expr->type->isInteger())
    return expr;
  if (auto value = constantValue(node.operand))
    return constant(*value, expr->type);
  const auto *inner = node.operand->as<Convert>();
  if (inner && preservesValue(node.operand))
    return preservesValue(expr) ? convertExactly(inner->operand, expr->type)
                                : convert(inner->operand, expr->type);
  if (!node.keepsValue || !expr->type->isSigned)
    return expr;
  // `(int)((long)i + 1)` needs no 64 bits. Longer sums may, half way.
  Polynomial sum = Polynomial::of(node.operand, Polynomial::Reading::Linear);
  bool isOneStep =
      sum.terms().size() + (sum.constant() != 0) <= 2 &&
      llvm::all_of(sum.terms(), [](const auto &term) { return term.coefficient == 1; });
  return isOneStep ? sum.toExpr(expr->type) : expr;
}

bool isSignedSum(const Expr &expr) {
  const auto *node = expr->as<Binary>();
  return node && node->left->type->isInteger() && expr->type->isSigned &&
         (node->op == BinaryOp::Add || node->op == BinaryOp::Subtract ||
          node->op == BinaryOp::Multiply);
}

bool narrowsOnTheWay(const Expr &expr) {
  if (const auto *conversion = expr->as<Convert>(); conversion && preservesValue(expr))
    return conversion->operand->type->bits > expr->type->bits ||
           narrowsOnTheWay(conversion->operand);
  return isSignedSum(expr) &&
         (narrowsOnTheWay(expr->as<Binary>()->left) || narrowsOnTheWay(expr->as<Binary>()->right));
}

Expr inSixtyFourBits(const Expr &expr) {
  if (const auto *conversion = expr->as<Convert>(); conversion && preservesValue(expr))
    return inSixtyFourBits(conversion->operand);
  if (!isSignedSum(expr))
    return convert(expr, longType());
  const Binary &node = *expr->as<Binary>();
  return binary(node.op, inSixtyFourBits(node.left), inSixtyFourBits(node.right), expr->location);
}

/// `a[(int)i + 1]` => `a[i + 1]` for a 64-bit `i`: the cast would hide from the target's compiler
/// that neighbouring accesses share an address.
Expr simplifySubscript(const Expr &expr, const Index &node) {
  if (narrowsOnTheWay(node.index))
    return index(node.base, simplify(inSixtyFourBits(node.index)), expr->location);
  if (node.index->is<Convert>() && preservesValue(node.index))
    return index(node.base, node.index->as<Convert>()->operand, expr->location);
  return expr;
}

Expr simplifyNode(const Expr &expr) {
  if (const auto *node = expr->as<Binary>())
    return simplifyBinary(expr, *node);
  if (const auto *node = expr->as<Unary>())
    return simplifyUnary(expr, *node);
  if (const auto *node = expr->as<Convert>())
    return simplifyConversion(expr, *node);
  if (const auto *node = expr->as<Select>())
    if (auto value = constantValue(node->condition))
      return *value ? node->whenTrue : node->whenFalse;
  if (const auto *node = expr->as<Index>())
    return simplifySubscript(expr, *node);
  return expr;
}

/// The loops that a `fuse` is still to take. Were one dropped, the `fuse` would take a later loop.
void addFusePartners(const Block &block, std::set<LoopId> &partners) {
  int64_t waiting = 0;
  for (const Stmt &stmt : block) {
    forEachBlock(stmt, [&](const Block &inner) { addFusePartners(inner, partners); });
    const auto *loop = stmt->as<For>();
    if (!loop)
      continue;
    if (waiting > 0) {
      partners.insert(loop->id);
      --waiting;
    }
    waiting += llvm::count_if(loop->requests,
                              [](const Request &request) { return request.as<request::Fuse>(); });
  }
}

} // namespace

Expr simplify(const Expr &expr) {
  return rewrite(expr, simplifyNode);
}

Block simplify(const Block &block) {
  std::set<LoopId> partners;
  addFusePartners(block, partners);
  return rewriteStmts(rewriteExprs(block, simplifyNode), [&](const Stmt &stmt) -> Block {
    if (const auto *branch = stmt->as<If>()) {
      bool isDead = constantValue(branch->condition) ||
                    (branch->whenTrue.empty() && branch->whenFalse.empty());
      if (isDead && !contains<Label, Case, Goto>({stmt}))
        return guard(branch->condition, branch->whenTrue, branch->whenFalse);
    }
    const auto *loop = stmt->as<For>();
    if (loop && partners.contains(loop->id))
      return {stmt};
    if (loop && (loop->body.empty() || constantValue(simplify(runsAtAll(*loop))) == 0))
      return {};
    if (loop && loop->mode == LoopMode::Unrolled && constantTripCount(*loop) == 1)
      return simplify(substitute(loop->body, {{loop->counter, loop->begin}}));
    return {stmt};
  });
}

} // namespace hmppc::ir
