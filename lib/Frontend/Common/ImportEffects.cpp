#include "hmppc/Frontend/ImportEffects.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::frontend {

using namespace ir;

namespace {

bool changesVariableIn(const Block &increments, const Expr &expr) {
  return llvm::any_of(increments, [&](const Stmt &increment) {
    return mentions(expr, referencedVariable(increment->as<Assign>()->place));
  });
}

bool isNull(const Expr &pointer) {
  return pointer->is<IntegerConstant>();
}

/// The type that two pointers are compared or chosen in.
Type commonPointer(const Expr &left, const Expr &right) {
  return isNull(left) || (!isNull(right) && right->type->element->isVoid()) ? right->type
                                                                            : left->type;
}

} // namespace

void Sequencer::emit(const Block &block) {
  append(statements, block);
}

Block Sequencer::collect(llvm::function_ref<void()> action, Block *postponed) {
  Block outerStatements = std::exchange(statements, {});
  Block outerDeferred = std::exchange(deferred, {});
  action();
  append(postponed ? *postponed : statements, deferred);
  deferred = std::move(outerDeferred);
  return std::exchange(statements, std::move(outerStatements));
}

void Sequencer::sequence(llvm::function_ref<void()> action) {
  Block outerDeferred = std::exchange(deferred, {});
  action();
  emit(std::exchange(deferred, std::move(outerDeferred)));
}

Expr Sequencer::sequenceValue(llvm::function_ref<Expr()> evaluate) {
  Expr value;
  sequence([&] {
    value = evaluate();
    if (value && changesVariableIn(deferred, value))
      value = hold("value", value);
  });
  return value;
}

Expr Sequencer::hold(const std::string &name, const Expr &value) {
  if (value->is<IntegerConstant>() || value->is<FloatingConstant>())
    return value;
  const Variable temporary = makeVariable(name, value->type, value->location);
  emit(declare(temporary, reclaim(value), value->location));
  return reference(temporary, value->location);
}

Expr Sequencer::perform(const std::string &name, const Expr &call) {
  const Expr result = hold(name, call);
  lastCall = statements.back();
  return result;
}

Expr Sequencer::reclaim(const Expr &value) {
  if (!lastCall || lastStatement() != lastCall ||
      lastCall->as<Declare>()->variable != referencedVariable(value))
    return value;
  statements.pop_back();
  return lastCall->as<Declare>()->value;
}

void Sequencer::store(const Expr &place, const Expr &value, const Location &location) {
  // In `i = f(i++)` the increment comes first, and is overwritten.
  if (place->is<Reference>())
    llvm::erase_if(deferred, [&](const Stmt &step) { return changesVariableIn({step}, place); });
  emit(assign(place, reclaim(coerce(value, place->type)), location));
}

Expr Sequencer::choose(const Expr &condition, llvm::function_ref<Expr()> whenTrue,
                       llvm::function_ref<Expr()> whenFalse) {
  Expr first;
  Expr second;
  Block firstEffects = collect([&] { first = sequenceValue(whenTrue); });
  Block secondEffects = collect([&] { second = sequenceValue(whenFalse); });
  const Type type = first->type->isPointer() ? commonPointer(first, second) : first->type;
  first = coerce(first, type);
  second = coerce(second, type);
  if (firstEffects.empty() && secondEffects.empty())
    return select(condition, first, second);

  const Location &location = condition->location;
  const Variable chosen = makeVariable("chosen", type, location);
  firstEffects.push_back(assign(reference(chosen), first, location));
  secondEffects.push_back(assign(reference(chosen), second, location));
  emit(declare(chosen, nullptr, location));
  emit(makeStmt(If{condition, std::move(firstEffects), std::move(secondEffects)}, location));
  return reference(chosen, location);
}

Expr Sequencer::shortCircuit(BinaryOp op, const Expr &left, llvm::function_ref<Expr()> right,
                             const Location &location) {
  Expr second;
  Block effects = collect([&] { second = sequenceValue(right); });
  if (effects.empty())
    return binary(op, left, second, location);

  const Variable holds = makeVariable("holds", intType(), location);
  const Expr result = reference(holds, location);
  effects.push_back(assign(result, truthOf(second), location));
  emit(declare(holds, truthOf(left), location));
  emit(makeStmt(If{op == BinaryOp::And ? result : logicalNot(result), std::move(effects), {}},
                location));
  return result;
}

Expr coerce(const Expr &value, const Type &type) {
  return type->isPointer() && isNull(value) ? zeroOf(type) : convert(value, type);
}

Expr decayed(const Expr &array) {
  if (array->type->isPointer())
    return array;
  return addressOf(index(array, constant(0), array->location));
}

Expr zeroOf(const Type &type) {
  return type->isArray() || type->isRecord() ? makeExpr(type, Aggregate{}) : constant(0, type);
}

Expr truthOf(const Expr &value) {
  const auto *operation = value->as<Binary>();
  const auto *unary = value->as<Unary>();
  if ((operation && operation->op >= BinaryOp::Less && operation->op <= BinaryOp::Or) ||
      (unary && unary->op == UnaryOp::Not))
    return value;
  return binary(BinaryOp::NotEqual, value, zeroOf(value->type), value->location);
}

Expr negated(const Expr &value) {
  if (const std::optional<int64_t> number = constantValue(value))
    return constant(static_cast<int64_t>(-static_cast<uint64_t>(*number)), value->type);
  return makeExpr(value->type, Unary{UnaryOp::Negate, value}, value->location);
}

Expr arithmetic(BinaryOp op, const Expr &left, const Expr &right, const Location &location) {
  if (left->type->isPointer() && right->type->isPointer()) {
    const Type type = commonPointer(left, right);
    return binary(op, coerce(left, type), coerce(right, type), location);
  }
  if (right->type->isPointer())
    return arithmetic(op, right, left, location);
  if (!left->type->isPointer())
    return binary(op, left, right, location);
  if (op == BinaryOp::Add)
    return addressOf(index(left, right, location));
  const Expr distance = sameType(right->type, intType()) ? right : convert(right, longType());
  return addressOf(index(left, negated(distance), location));
}

Expr memberOf(const Expr &record, unsigned field, const Location &location) {
  return makeExpr(record->type->record->fields[field].type, Member{record, field}, location);
}

void assignPiecewise(const Expr &place, const Expr &value, const Location &location, Block &out) {
  const auto *aggregate = value->as<Aggregate>();
  if (!aggregate)
    return out.push_back(assign(place, value, location));
  auto assignPart = [&](const Expr &part, size_t position) {
    const bool isGiven = position < aggregate->elements.size();
    assignPiecewise(part, isGiven ? aggregate->elements[position] : zeroOf(part->type), location,
                    out);
  };
  if (place->type->isArray()) {
    for (int64_t position = 0; position < *constantValue(place->type->extent); ++position)
      assignPart(index(place, constant(position)), position);
    return;
  }
  // Backwards, so that a union's first member is written over the zeros of the others.
  const std::vector<Field> &fields = place->type->record->fields;
  for (unsigned field = fields.size(); field-- > 0;) {
    if (!fields[field].name.empty())
      assignPart(memberOf(place, field), field);
  }
}

} // namespace hmppc::frontend
