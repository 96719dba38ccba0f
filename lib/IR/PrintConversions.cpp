#include "PrintConversions.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/Support/MathExtras.h>

namespace hmppc::ir::implied {
namespace {

bool isBool(const Type &type) {
  return type->kind == TypeNode::Kind::Bool;
}

bool isArithmetic(const Type &type) {
  return isBool(type) || type->isInteger() || type->isFloating();
}

Type promoted(const Type &type) {
  return isBool(type) || (type->isInteger() && type->bits < 32) ? intType() : type;
}

Type balanced(const Type &leftType, const Type &rightType) {
  const Type left = promoted(leftType);
  const Type right = promoted(rightType);
  if (left->isFloating() != right->isFloating())
    return left->isFloating() ? left : right;
  if (left->bits != right->bits)
    return left->bits > right->bits ? left : right;
  return left->isSigned ? right : left;
}

bool isNarrowBitField(const Expr &expr) {
  const auto *member = expr->as<Member>();
  if (!member || isBool(expr->type))
    return false;
  const std::optional<unsigned> width = member->base->type->record->fields[member->field].bitWidth;
  return width && (*width < 32 || (*width == 32 && expr->type->isSigned));
}

/// `expr` without its outermost arithmetic conversion, or a constant without its suffix.
Expr unconverted(const Expr &original) {
  const Expr expr = withBitFieldPromoted(original);
  if (!isArithmetic(expr->type))
    return expr;
  if (const auto *conversion = expr->as<Convert>())
    return isArithmetic(conversion->operand->type) ? conversion->operand : expr;
  const auto *number = expr->as<IntegerConstant>();
  if (number && llvm::isInt<32>(number->value) && (number->value >= 0 || expr->type->isSigned))
    return constant(number->value);
  return expr;
}

bool holdsEveryValue(const Type &wide, const Type &narrow) {
  if (!wide->isInteger())
    return false;
  if (isBool(narrow))
    return true;
  return narrow->isInteger() && narrow->bits < wide->bits && (wide->isSigned || !narrow->isSigned);
}

} // namespace

Expr withBitFieldPromoted(const Expr &expr) {
  const auto *conversion = expr->as<Convert>();
  const Expr &field = conversion ? conversion->operand : expr;
  if (!isNarrowBitField(field))
    return expr;
  const Expr asInt = makeExpr(intType(), *field->as<Member>());
  return sameType(expr->type, intType()) ? asInt : makeExpr(expr->type, Convert{asInt});
}

Expr byPromotion(const Expr &operand) {
  const Expr source = unconverted(operand);
  return sameType(promoted(source->type), operand->type) ? source : operand;
}

Expr byAssignment(const Expr &value) {
  const Expr source = unconverted(value);
  // A truncation is worth seeing.
  return source->type->isFloating() && value->type->isInteger() ? value : source;
}

Expr byValue(const Expr &operand) {
  const Expr source = unconverted(operand);
  if (operand->is<IntegerConstant>())
    return source;
  return holdsEveryValue(operand->type, source->type) ? byValue(source) : operand;
}

std::pair<Expr, Expr> byBalancing(const Expr &left, const Expr &right, bool isComparison) {
  if (!isArithmetic(left->type) || !sameType(left->type, right->type))
    return {left, right};
  auto plainest = [&](const Expr &operand) {
    const Expr source = unconverted(operand);
    const bool drawsSignWarning = isComparison && operand->type->isInteger() &&
                                  !operand->type->isSigned && source->type->isSigned &&
                                  !source->is<IntegerConstant>();
    return drawsSignWarning ? operand : source;
  };
  const Expr plainLeft = plainest(left);
  const Expr plainRight = plainest(right);
  const std::pair<Expr, Expr> choices[] = {
      {plainLeft, plainRight}, {left, plainRight}, {plainLeft, right}};
  for (const auto &choice : choices) {
    if (sameType(balanced(choice.first->type, choice.second->type), left->type))
      return choice;
  }
  return {left, right};
}

Expr byCompoundAssignment(const Expr &place, const Binary &operation) {
  const auto *widening = operation.left->as<Convert>();
  if (!place->type->isInteger() && !place->type->isFloating())
    return nullptr;
  if (!sameExpr(place, widening ? widening->operand : operation.left))
    return nullptr;
  const Type placeType = isNarrowBitField(place) ? intType() : place->type;
  const Type &computed = operation.left->type;
  if (operation.op == BinaryOp::ShiftLeft || operation.op == BinaryOp::ShiftRight)
    return sameType(promoted(placeType), computed) ? byValue(operation.right) : nullptr;
  for (const Expr &right : {unconverted(operation.right), operation.right}) {
    if (sameType(balanced(placeType, right->type), computed))
      return right;
  }
  return nullptr;
}

} // namespace hmppc::ir::implied
