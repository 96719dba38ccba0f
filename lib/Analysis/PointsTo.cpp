#include "hmppc/Analysis/PointsTo.h"

#include "ExternalAccesses.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

namespace hmppc::analysis {

using namespace ir;

PointsTo::PointsTo(const Function &function) {
  for (const Parameter &parameter : function.parameters)
    parameters.insert(parameter.variable);
  learn(function.body);
}

void PointsTo::learn(const Block &block) {
  bool grew = true;
  auto store = [&](const Variable &pointer, const Expr &value) {
    if (!value->type->isPointer())
      return;
    for (const Variable &object : pointees(value)) {
      grew |= escaped.insert(object).second;
      if (pointer)
        grew |= targets[pointer].insert(object).second;
    }
  };
  while (std::exchange(grew, false)) {
    walk(block, [&](const Stmt &stmt) {
      if (const auto *declaration = stmt->as<Declare>(); declaration && declaration->value)
        store(declaration->variable, declaration->value);
      if (const auto *assignment = stmt->as<Assign>())
        store(referencedVariable(assignment->place), assignment->value);
    });
    walkExprs(block, [&](const Expr &expr) {
      bool hidesPointers =
          expr->is<Aggregate>() || (expr->is<Convert>() && expr->type->isInteger());
      if (hidesPointers)
        forEachOperand(expr, [&](const Expr &operand) { store(nullptr, operand); });
    });
  }
}

VariableSet PointsTo::pointees(const Expr &pointer) const {
  if (Variable variable = referencedVariable(pointer)) {
    if (isParameter(variable))
      return {variable};
    auto found = targets.find(variable);
    if (escapes(variable))
      return escaped;
    return found == targets.end() ? VariableSet{} : found->second;
  }
  if (const auto *address = pointer->as<AddressOf>())
    return objectsAt(address->place);
  if (const auto *cast = pointer->as<Convert>(); cast && cast->operand->type->isPointer())
    return pointees(cast->operand);
  if (const auto *choice = pointer->as<Select>()) {
    VariableSet objects = pointees(choice->whenTrue);
    objects.merge(pointees(choice->whenFalse));
    return objects;
  }
  return pointer->is<IntegerConstant>() ? VariableSet{} : escaped;
}

VariableSet PointsTo::objectsAt(const Expr &place) const {
  if (const auto *element = place->as<Index>())
    return element->base->type->isPointer() ? pointees(element->base) : objectsAt(element->base);
  if (const auto *member = place->as<Member>())
    return objectsAt(member->base);
  // A parameter's own value never changes, and must not be taken for its buffer.
  Variable variable = referencedVariable(place);
  return variable && !isParameter(variable) ? VariableSet{variable} : VariableSet{};
}

VariableSet PointsTo::objectsWritten(const Block &block) const {
  VariableSet objects;
  walk(block, [&](const Stmt &stmt) {
    if (const auto *assignment = stmt->as<Assign>())
      objects.merge(objectsAt(assignment->place));
    if (const auto *primitive = stmt->as<Primitive>(); primitive && !primitive->operands.empty())
      objects.merge(pointees(primitive->operands.front()));
    if (const Call *call = externalCallIn(stmt))
      for (const CallOperand &operand : operandsOf(*call, *this))
        objects.merge(operand.isWritten ? pointees(operand.pointer) : VariableSet());
  });
  return objects;
}

VariableSet PointsTo::objectsRead(const Block &block) const {
  VariableSet objects;
  auto note = [&](const Expr &place) { objects.merge(objectsAt(place)); };
  walk(block, [&](const Stmt &stmt) {
    if (const auto *assignment = stmt->as<Assign>()) {
      forEachAddressRead(assignment->place, note);
      forEachRead(assignment->value, note);
    } else if (const auto *primitive = stmt->as<Primitive>()) {
      for (const Expr &operand : primitive->operands)
        objects.merge(operand->type->isPointer() ? pointees(operand) : VariableSet());
    } else {
      forEachOperand(stmt, [&](const Expr &operand) { forEachRead(operand, note); });
    }
    if (const Call *call = externalCallIn(stmt))
      for (const CallOperand &operand : operandsOf(*call, *this))
        objects.merge(pointees(operand.pointer));
  });
  return objects;
}

} // namespace hmppc::analysis
