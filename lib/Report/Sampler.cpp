#include "Sampler.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <cmath>

namespace hmppc::report {

using namespace ir;

namespace {

int64_t bitsOf(double value) {
  constexpr double largest = 9e18;
  return std::abs(value) < largest ? static_cast<int64_t>(value) : 0;
}

double apply(BinaryOp op, double left, double right, bool isInteger) {
  switch (op) {
  case BinaryOp::Add:
    return left + right;
  case BinaryOp::Subtract:
    return left - right;
  case BinaryOp::Multiply:
    return left * right;
  case BinaryOp::Divide:
    return right == 0 ? 0 : isInteger ? std::trunc(left / right) : left / right;
  case BinaryOp::Remainder:
    return right == 0 ? 0 : std::fmod(left, right);
  case BinaryOp::Modulo:
    return right == 0 ? 0 : left - right * std::floor(left / right);
  case BinaryOp::ShiftLeft:
    return left * std::exp2(right);
  case BinaryOp::ShiftRight:
    return std::floor(left / std::exp2(right));
  case BinaryOp::BitAnd:
    return bitsOf(left) & bitsOf(right);
  case BinaryOp::BitOr:
    return bitsOf(left) | bitsOf(right);
  case BinaryOp::BitXor:
    return bitsOf(left) ^ bitsOf(right);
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
    return left != 0 && right != 0;
  case BinaryOp::Or:
    return left != 0 || right != 0;
  case BinaryOp::Min:
    return std::min(left, right);
  case BinaryOp::Max:
    return std::max(left, right);
  }
  return 0;
}

/// `expr` in one lane, if its operands tell.
std::optional<double> valueOf(const Expr &expr, const std::vector<double> &operands) {
  if (const auto *binary = expr->as<Binary>())
    return apply(binary->op, operands[0], operands[1], !expr->type->isFloating());
  if (const auto *unary = expr->as<Unary>())
    return unary->op == UnaryOp::Not ? operands[0] == 0
                                     : -operands[0] - (unary->op == UnaryOp::BitNot);
  if (expr->is<Select>())
    return operands[0] != 0 ? operands[1] : operands[2];
  if (expr->is<Convert>())
    return expr->type->isInteger() ? std::trunc(operands[0]) : operands[0];
  if (const auto *integer = expr->as<IntegerConstant>())
    return integer->value;
  if (const auto *floating = expr->as<FloatingConstant>())
    return floating->value;
  return std::nullopt;
}

Sample combine(BinaryOp op, const Sample &left, const Sample &right) {
  Sample result{std::nullopt, left.array};
  if (!left.values || !right.values)
    return result;
  result.values.emplace();
  for (size_t lane = 0; lane < sampleLanes; ++lane)
    (*result.values)[lane] = apply(op, (*left.values)[lane], (*right.values)[lane], true);
  return result;
}

int64_t sizeOf(const Type &type) {
  return static_cast<int64_t>(constantBytes(type).value_or(1));
}

} // namespace

Lanes inAllLanes(double value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

void Sampler::run(const Block &block) {
  for (const Stmt &stmt : block)
    visit(stmt);
}

void Sampler::visit(const Stmt &stmt) {
  if (const auto *declaration = stmt->as<Declare>()) {
    if (declaration->value)
      variables[declaration->variable] = evaluate(declaration->value);
  } else if (const auto *store = stmt->as<Assign>()) {
    const Sample value = evaluate(store->value);
    if (const Variable owner = owningVariable(store->place))
      variables[owner] = value;
    else
      access(store->place, addressOf(store->place), sizeOf(store->place->type), /*isStore=*/true);
  } else if (const auto *loop = stmt->as<For>()) {
    visitLoop(*loop);
  } else if (const auto *branch = stmt->as<If>()) {
    visitBranches(*branch);
  } else if (const auto *launch = stmt->as<Launch>()) {
    visitLaunch(*launch);
  } else if (const auto *primitive = stmt->as<Primitive>()) {
    visit(*primitive);
  } else {
    if (stmt->is<While>())
      visitUncountedLoop();
    forEachOperand(stmt, [&](const Expr &operand) { evaluate(operand); });
    forEachBlock(stmt, [&](const Block &inner) { run(inner); });
  }
}

void Sampler::visitBranches(const If &branch) {
  evaluate(branch.condition);
  run(branch.whenTrue);
  run(branch.whenFalse);
}

void Sampler::visit(const Primitive &primitive) {
  auto touch = [&](const Expr &pointer, int64_t count, bool isStore) {
    const auto *address = pointer->as<AddressOf>();
    access(address ? address->place : index(pointer, constant(0)), evaluate(pointer),
           count * sizeOf(pointer->type->element), isStore);
  };
  if (primitive.isAtomic()) {
    evaluate(primitive.operands[1]);
    touch(primitive.operands[0], 1, /*isStore=*/true);
  } else if (primitive.op == Primitive::Op::CopyVector ||
             primitive.op == Primitive::Op::StartCopy) {
    touch(primitive.operands[1], primitive.count, /*isStore=*/false);
    touch(primitive.operands[0], primitive.count, /*isStore=*/true);
  }
}

Sample Sampler::bytesOf(const Type &type) {
  if (!type->isArray())
    return {inAllLanes(sizeOf(type))};
  return combine(BinaryOp::Multiply, evaluate(type->extent), bytesOf(type->element));
}

/// A member is taken to start its record, which keeps the distances between lanes.
Sample Sampler::addressOf(const Expr &place) {
  if (const auto *member = place->as<Member>())
    return addressOf(member->base);
  const auto *element = place->as<Index>();
  if (!element)
    return {};
  const Expr &base = element->base;
  return combine(BinaryOp::Add, base->type->isPointer() ? evaluate(base) : addressOf(base),
                 combine(BinaryOp::Multiply, evaluate(element->index), bytesOf(place->type)));
}

Sample Sampler::load(const Expr &place) {
  const Variable owner = owningVariable(place);
  if (!owner)
    return access(place, addressOf(place), sizeOf(place->type), /*isStore=*/false);
  auto found = variables.find(owner);
  return found == variables.end() ? unset() : found->second;
}

Sample Sampler::compute(const Expr &expr) {
  std::vector<Sample> operands;
  forEachOperand(expr, [&](const Expr &operand) { operands.push_back(evaluate(operand)); });
  visitOperation(expr);
  Sample result{.array =
                    expr->type->isPointer() && !operands.empty() ? operands.back().array : nullptr};
  Lanes values;
  for (size_t lane = 0; lane < sampleLanes; ++lane) {
    std::vector<double> inLane;
    for (const Sample &operand : operands) {
      if (!operand.values)
        return result;
      inLane.push_back((*operand.values)[lane]);
    }
    const std::optional<double> value = valueOf(expr, inLane);
    if (!value)
      return result;
    values[lane] = *value;
  }
  result.values = values;
  return result;
}

Sample Sampler::evaluate(const Expr &expr) {
  if (expr->is<Reference>() || expr->is<Index>() || expr->is<Member>())
    return load(expr);
  if (const auto *address = expr->as<AddressOf>())
    return addressOf(address->place);
  if (const auto *place = expr->as<Coordinate>())
    return coordinate(*place);
  return compute(expr);
}

} // namespace hmppc::report
