#include "hmppc/IR/Build.h"

#include <llvm/Support/MathExtras.h>

#include <limits>

namespace hmppc::ir {
namespace {

Type promoted(const Type &type) {
  bool isNarrow = type->kind == TypeNode::Kind::Bool || (type->isInteger() && type->bits < 32);
  return isNarrow ? intType() : type;
}

Type commonType(const Type &leftType, const Type &rightType) {
  Type left = promoted(leftType);
  Type right = promoted(rightType);
  if (left->isFloating() != right->isFloating())
    return left->isFloating() ? left : right;
  if (left->bits != right->bits)
    return left->bits > right->bits ? left : right;
  return left->isSigned ? right : left;
}

/// A constant takes the new type itself, so that `n + 1` in `long` holds no conversion.
Expr convertOperand(const Expr &expr, const Type &type) {
  auto value = constantValue(expr);
  return value && type->isInteger() ? constant(*value, type) : convert(expr, type);
}

Expr smallestConstant(int64_t value) {
  return constant(value, llvm::isInt<32>(value) ? intType() : longType());
}

} // namespace

Variable makeVariable(std::string name, Type type, Location location) {
  return std::make_shared<const VariableNode>(
      VariableNode{std::move(name), std::move(type), std::move(location)});
}

Expr constant(int64_t value, const Type &type) {
  if (type->isFloating()) {
    double rounded = type->bits == 32 ? static_cast<float>(value) : static_cast<double>(value);
    return makeExpr(type, FloatingConstant{rounded});
  }
  if (type->kind == TypeNode::Kind::Bool)
    value = value != 0;
  else if (type->isInteger() && type->isSigned)
    value = llvm::SignExtend64(value, type->bits);
  else if (type->isInteger())
    value = static_cast<int64_t>(value & llvm::maskTrailingOnes<uint64_t>(type->bits));
  return makeExpr(type, IntegerConstant{value});
}

std::optional<int64_t> constantValue(const Expr &expr) {
  if (const auto *integer = expr->as<IntegerConstant>())
    return integer->value;
  return std::nullopt;
}

Expr reference(const Variable &variable, Location location) {
  return makeExpr(variable->type, Reference{variable}, std::move(location));
}

Variable referencedVariable(const Expr &expr) {
  const auto *use = expr->as<Reference>();
  return use ? use->variable : nullptr;
}

Expr index(const Expr &base, const Expr &subscript, Location location) {
  if (const auto *address = base->as<AddressOf>()) {
    const auto *element = address->place->as<Index>();
    if (constantValue(subscript) == 0)
      return address->place;
    // A pointer into a row may walk on into the next, which a subscript of that row may not.
    if (element && (element->base->type->isPointer() || element->base->is<Reference>())) {
      if (constantValue(element->index) == 0)
        return index(element->base, subscript, std::move(location));
      Expr sum =
          add(convertOperand(element->index, longType()), convertOperand(subscript, longType()));
      return index(element->base, sum, std::move(location));
    }
  }
  return makeExpr(base->type->element, Index{base, subscript}, std::move(location));
}

Expr addressOf(const Expr &place) {
  const auto *element = place->as<Index>();
  if (element && element->base->type->isPointer() && constantValue(element->index) == 0)
    return element->base;
  return makeExpr(pointerTo(place->type), AddressOf{place}, place->location);
}

Expr cell(Expr base, const std::vector<Expr> &subscripts) {
  for (const Expr &subscript : subscripts)
    base = index(base, subscript);
  return base;
}

Expr convert(const Expr &expr, const Type &type) {
  if (sameType(expr->type, type))
    return expr;
  return makeExpr(type, Convert{expr}, expr->location);
}

Expr convertExactly(const Expr &expr, const Type &type) {
  if (sameType(expr->type, type))
    return expr;
  return makeExpr(type, Convert{expr, true}, expr->location);
}

Expr binary(BinaryOp op, const Expr &left, const Expr &right, Location location) {
  if (op == BinaryOp::And || op == BinaryOp::Or)
    return makeExpr(intType(), Binary{op, left, right}, std::move(location));
  if (op == BinaryOp::ShiftLeft || op == BinaryOp::ShiftRight) {
    Type type = promoted(left->type);
    Binary shift{op, convertOperand(left, type), convertOperand(right, promoted(right->type))};
    return makeExpr(type, std::move(shift), std::move(location));
  }
  bool compares = op >= BinaryOp::Less && op <= BinaryOp::NotEqual;
  if (left->type->isPointer())
    return makeExpr(compares ? intType() : longType(), Binary{op, left, right},
                    std::move(location));
  Type type = commonType(left->type, right->type);
  Binary node{op, convertOperand(left, type), convertOperand(right, type)};
  return makeExpr(compares ? intType() : type, std::move(node), std::move(location));
}

Expr logicalNot(const Expr &operand) {
  return makeExpr(intType(), Unary{UnaryOp::Not, operand}, operand->location);
}

Expr select(const Expr &condition, const Expr &whenTrue, const Expr &whenFalse) {
  Type type = sameType(whenTrue->type, whenFalse->type) || whenTrue->type->isPointer()
                  ? whenTrue->type
                  : commonType(whenTrue->type, whenFalse->type);
  Select node{condition, convertOperand(whenTrue, type), convertOperand(whenFalse, type)};
  return makeExpr(type, std::move(node), condition->location);
}

Expr allOf(const std::vector<Expr> &conditions) {
  Expr all;
  for (const Expr &condition : conditions)
    all = all ? binary(BinaryOp::And, all, condition) : condition;
  return all ? all : constant(1);
}

std::vector<Expr> conjunctsOf(const Expr &condition) {
  return operandsOf(condition, BinaryOp::And);
}

std::vector<Expr> operandsOf(const Expr &expr, BinaryOp op) {
  const auto *both = expr->as<Binary>();
  if (!both || both->op != op)
    return {expr};
  std::vector<Expr> parts = operandsOf(both->left, op);
  for (const Expr &part : operandsOf(both->right, op))
    parts.push_back(part);
  return parts;
}

Expr add(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Add, left, right);
}

Expr add(const Expr &left, int64_t right) {
  if (right == 0)
    return left;
  if (right < 0 && right != std::numeric_limits<int64_t>::min())
    return subtract(left, smallestConstant(-right));
  return add(left, smallestConstant(right));
}

Expr subtract(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Subtract, left, right);
}

Expr multiply(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Multiply, left, right);
}

Expr multiply(const Expr &left, int64_t right) {
  return right == 1 ? left : multiply(left, smallestConstant(right));
}

Expr divide(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Divide, left, right);
}

Expr divide(const Expr &left, int64_t right) {
  return right == 1 ? left : divide(left, smallestConstant(right));
}

Expr remainder(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Remainder, left, right);
}

Expr remainder(const Expr &left, int64_t right) {
  return remainder(left, smallestConstant(right));
}

Expr minimum(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Min, left, right);
}

Expr maximum(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Max, left, right);
}

Expr less(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Less, left, right);
}

Expr lessEqual(const Expr &left, const Expr &right) {
  return binary(BinaryOp::LessEqual, left, right);
}

Expr equal(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Equal, left, right);
}

Stmt declare(const Variable &variable, const Expr &value, Location location) {
  return makeStmt(Declare{variable, value ? convert(value, variable->type) : nullptr},
                  std::move(location));
}

Expr declareAs(const std::string &name, const Expr &value, Block &out) {
  if (value->is<IntegerConstant>())
    return value;
  Variable variable = makeVariable(name, value->type);
  out.push_back(declare(variable, value));
  return reference(variable);
}

Stmt assign(const Expr &place, const Expr &value, Location location) {
  return makeStmt(Assign{place, convert(value, place->type)}, std::move(location));
}

Block guard(const Expr &condition, Block body, Block otherwise) {
  if (auto value = constantValue(condition))
    return *value ? body : otherwise;
  if (body.empty() && otherwise.empty())
    return {};
  Location location = (body.empty() ? otherwise : body).front()->location;
  return {makeStmt(If{condition, std::move(body), std::move(otherwise)}, location)};
}

void append(Block &block, const Block &more) {
  block.insert(block.end(), more.begin(), more.end());
}

} // namespace hmppc::ir
