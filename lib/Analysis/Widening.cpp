#include "Widening.h"

#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// An unsigned multiplier above this is a hash, which is meant to wrap.
constexpr int64_t largestUnsignedStride = int64_t{1} << 24;

Expr combine(BinaryOp op, const Expr &left, const Expr &right) {
  return left && right ? binary(op, left, right) : nullptr;
}

bool isComparison(BinaryOp op) {
  return op >= BinaryOp::Less && op <= BinaryOp::NotEqual;
}

} // namespace

Expr Widener::where(const Expr &holds, llvm::function_ref<Expr()> widen) {
  if (!holds)
    return nullptr;
  path.push_back(holds);
  Expr result = widen();
  path.pop_back();
  return result;
}

Expr Widener::wrapped(const Expr &unwrapped, const Type &type) {
  if (!unwrapped || (type->bits == 64 && type->isSigned))
    return unwrapped;
  Expr plain = simplify(unwrapped);
  bool varies =
      llvm::any_of(freeVariables(plain), [&](const Variable &v) { return counters.contains(v); });
  if (!varies && type->bits < 64)
    return simplify(convert(convert(plain, type), longType()));
  if (type->bits < 32 && !type->isSigned)
    return binary(BinaryOp::Modulo, plain, number(int64_t{1} << type->bits));
  premises.push_back({path, plain, type});
  return plain;
}

Expr Widener::value(const Expr &expr) {
  const Type &type = expr->type;
  if (std::optional<int64_t> known = constantValue(expr); known && !type->isPointer())
    return type->isSigned || *known >= 0 ? number(*known) : nullptr;
  if (const auto *conversion = expr->as<Convert>()) {
    if (type->kind == TypeNode::Kind::Bool)
      return value(logicalNot(logicalNot(conversion->operand)));
    if (!type->isInteger())
      return nullptr;
    bool keepsValue =
        preservesValue(expr) || conversion->operand->type->kind == TypeNode::Kind::Bool;
    return keepsValue ? value(conversion->operand) : wrapped(congruent(expr), type);
  }
  if (const auto *node = expr->as<Select>(); node && type->isInteger())
    return choice(*node, [&](const Expr &arm) { return value(arm); });
  bool isExact = type->isSigned || (expr->is<Reference>() && type->bits < 64);
  return isExact ? congruent(expr) : wrapped(congruent(expr), type);
}

Expr Widener::choice(const Select &node, ExprMapper arm) {
  Expr holds = condition(node.condition);
  Expr first = where(holds, [&] { return arm(node.whenTrue); });
  Expr second = first ? where(logicalNot(holds), [&] { return arm(node.whenFalse); }) : nullptr;
  if (!second)
    return nullptr;
  const auto *test = holds->as<Binary>();
  if (test && test->op >= BinaryOp::Less && test->op <= BinaryOp::GreaterEqual) {
    bool picksLeft = sameExpr(test->left, first) && sameExpr(test->right, second);
    if (picksLeft || (sameExpr(test->left, second) && sameExpr(test->right, first)))
      return binary(picksLeft == (test->op <= BinaryOp::LessEqual) ? BinaryOp::Min : BinaryOp::Max,
                    first, second);
  }
  return select(holds, first, second);
}

Expr Widener::congruent(const Expr &expr) {
  const Type &type = expr->type;
  if (!type->isInteger() && type->kind != TypeNode::Kind::Bool)
    return nullptr;
  if (std::optional<int64_t> known = constantValue(expr))
    return number(type->bits == 32 ? llvm::SignExtend64<32>(*known) : *known);
  if (Variable variable = referencedVariable(expr)) {
    if (!parameters.contains(variable) && !counters.contains(variable))
      return nullptr;
    return convert(expr, longType());
  }
  if (const auto *conversion = expr->as<Convert>()) {
    const Expr &operand = conversion->operand;
    if (type->kind == TypeNode::Kind::Bool)
      return value(expr);
    return operand->type->bits >= type->bits ? congruent(operand) : value(operand);
  }
  if (const auto *node = expr->as<Binary>();
      node && !isComparison(node->op) && node->op != BinaryOp::And && node->op != BinaryOp::Or)
    return congruent(*node, type);
  if (const auto *node = expr->as<Unary>(); node && node->op != UnaryOp::Not)
    return combine(BinaryOp::Subtract, number(node->op == UnaryOp::Negate ? 0 : -1),
                   type->isSigned ? value(node->operand) : congruent(node->operand));
  if (expr->is<Binary>() || expr->is<Unary>()) {
    Expr holds = condition(expr);
    return holds ? select(holds, number(1), number(0)) : nullptr;
  }
  if (const auto *node = expr->as<Select>())
    return choice(*node, [&](const Expr &arm) { return congruent(arm); });
  if (const auto *call = expr->as<MathCall>(); call && call->name.ends_with("abs")) {
    Expr operand = value(call->arguments.front());
    return combine(BinaryOp::Max, operand, combine(BinaryOp::Subtract, number(0), operand));
  }
  return nullptr;
}

Expr Widener::congruent(const Binary &node, const Type &type) {
  using enum BinaryOp;
  if (node.left->type->isPointer())
    return nullptr;
  // The low bits of these depend only on the low bits of their operands.
  bool isModular = !type->isSigned && (node.op <= Multiply || node.op == ShiftLeft ||
                                       (node.op >= BitAnd && node.op <= BitXor));
  Expr left = isModular ? congruent(node.left) : value(node.left);
  Expr right = isModular && node.op != ShiftLeft ? congruent(node.right) : value(node.right);
  if (!left || !right)
    return nullptr;
  right = simplify(right);
  std::optional<int64_t> known = constantValue(right);
  auto isHash = [](const Expr &factor) {
    int64_t stride = constantValue(factor).value_or(0);
    return stride > largestUnsignedStride || stride < -largestUnsignedStride;
  };
  if (isModular && node.op == Multiply && (isHash(left) || isHash(right)))
    return nullptr;
  if (node.op == ShiftLeft || node.op == ShiftRight) {
    if (known && (*known < 0 || *known > 40))
      return nullptr;
    if (node.op == ShiftRight)
      return binary(ShiftRight, left, known ? right : binary(BitAnd, right, number(63)));
    return multiply(left, known ? number(int64_t{1} << *known)
                                : binary(ShiftLeft, number(1), binary(BitAnd, right, number(63))));
  }
  return binary(node.op, left, right);
}

Expr Widener::comparison(const Binary &node) {
  const Type &type = node.left->type;
  if (type->isPointer()) {
    bool testsForNull =
        parameters.contains(referencedVariable(node.left)) && node.right->is<IntegerConstant>();
    return testsForNull ? makeExpr(intType(), node) : nullptr;
  }
  if (type->isFloating()) {
    bool isPlain = true;
    for (const Expr &side : {node.left, node.right})
      walk(side, [&](const Expr &part) {
        bool isLeaf = part->is<FloatingConstant>() || part->is<IntegerConstant>() ||
                      parameters.contains(referencedVariable(part));
        isPlain &= isLeaf || (part->is<Convert>() && part->type->isFloating());
      });
    return isPlain ? makeExpr(intType(), node) : nullptr;
  }
  if (type->bits == 64 && node.op >= BinaryOp::Equal)
    return combine(node.op, congruent(node.left), congruent(node.right));
  return combine(node.op, value(node.left), value(node.right));
}

Expr Widener::condition(const Expr &expr) {
  if (const auto *negation = expr->as<Unary>(); negation && negation->op == UnaryOp::Not) {
    Expr operand = condition(negation->operand);
    return operand ? logicalNot(operand) : nullptr;
  }
  const auto *node = expr->as<Binary>();
  if (node && isComparison(node->op))
    return comparison(*node);
  if (!node || (node->op != BinaryOp::And && node->op != BinaryOp::Or))
    return comparison({BinaryOp::NotEqual, expr, constant(0, expr->type)});
  Expr left = condition(node->left);
  Expr goesOn = left && node->op == BinaryOp::Or ? logicalNot(left) : left;
  return combine(node->op, left, where(goesOn, [&] { return condition(node->right); }));
}

Expr Widener::offsetBehind(const Expr &pointer, const Type &element) {
  if (const auto *cast = pointer->as<Convert>(); cast && cast->operand->type->isPointer())
    return offsetBehind(cast->operand, element);
  if (const auto *address = pointer->as<AddressOf>())
    return sameType(innermostElement(address->place->type), element)
               ? offsetOf(address->place, element)
               : nullptr;
  if (const auto *node = pointer->as<Select>()) {
    auto arm = [&](const Expr &chosen) { return offsetBehind(chosen, element); };
    Expr first = arm(node->whenTrue);
    Expr second = arm(node->whenFalse);
    return first && second && sameExpr(first, second) ? first : choice(*node, arm);
  }
  return unmoved.contains(referencedVariable(pointer)) ? number(0) : nullptr;
}

Expr Widener::offsetOf(const Expr &place, const Type &element) {
  if (const auto *member = place->as<Member>())
    return offsetOf(member->base, element);
  const auto *node = place->as<Index>();
  if (!node)
    return nullptr;
  bool isPointer = node->base->type->isPointer();
  if (!sameType(innermostElement(place->type), element))
    return isPointer ? nullptr : offsetOf(node->base, element);
  Expr start = isPointer ? offsetBehind(node->base, element) : offsetOf(node->base, element);
  Expr subscript = node->index->type->bits == 64 ? congruent(node->index) : value(node->index);
  if (place->type->isArray())
    subscript = combine(BinaryOp::Multiply, subscript, value(elementCount(place->type)));
  return combine(BinaryOp::Add, start, subscript);
}

} // namespace hmppc::analysis
