#include "hmppc/Transform/Offsets.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

constexpr int64_t noObject = -1;

bool isNull(const Expr &pointer) {
  const auto *conversion = pointer->as<Convert>();
  return conversion ? isNull(conversion->operand) : pointer->is<IntegerConstant>();
}

/// `map` of each thing that `value` may choose.
Expr overChoices(const Expr &value, ExprMapper map) {
  const auto *choice = value->as<Select>();
  if (!choice)
    return map(value);
  const Expr whenTrue = overChoices(choice->whenTrue, map);
  const Expr whenFalse = overChoices(choice->whenFalse, map);
  if (!whenTrue || !whenFalse || sameExpr(whenTrue, whenFalse))
    return whenTrue ? whenTrue : whenFalse;
  return makeExpr(whenTrue->type, Select{choice->condition, whenTrue, whenFalse}, value->location);
}

Expr startOf(const Variable &object, const Type &unit) {
  Expr place =
      object->type->isPointer() ? index(reference(object), constant(0)) : reference(object);
  while (place->type->isArray())
    place = index(place, constant(0));
  return convert(object->type->isPointer() ? reference(object) : addressOf(place), pointerTo(unit));
}

Expr difference(const Expr &left, const Expr &right) {
  const Expr first = index(left, constant(0));
  const Expr second = index(right, constant(0));
  if (first->is<Index>() && second->is<Index>() &&
      sameExpr(first->as<Index>()->base, second->as<Index>()->base))
    return subtract(convert(first->as<Index>()->index, longType()), second->as<Index>()->index);
  return binary(BinaryOp::Subtract, left, right);
}

class OffsetMaker {
public:
  explicit OffsetMaker(const Function &function) : pointsTo(function) {
    for (const Parameter &parameter : function.parameters)
      visible.push_back(parameter.variable);
    const VariableSet addressed = analysis::addressedVariables(function.body);
    VariableSet kept;
    for (const Variable &variable : analysis::declaredVariables(function.body)) {
      const bool leadsToPointers =
          variable->type->element && innermostElement(variable->type)->isPointer();
      if (leadsToPointers || (variable->type->isPointer() && addressed.contains(variable)))
        kept.insert(variable);
    }
    for (size_t count = SIZE_MAX; std::exchange(count, kept.size()) != kept.size();)
      walk(function.body, [&](const Stmt &stmt) {
        const auto [variable, value] = definitionIn(stmt);
        if (value && value->type->isPointer())
          walk(value, [&, pointer = variable](const Expr &part) {
            hasNulls |= part->type->isPointer() && isNull(part);
            if (kept.contains(referencedVariable(part)) ||
                (part->is<Call>() && part->type->isPointer()))
              kept.insert(pointer);
          });
      });
    walk(function.body, [&](const Stmt &stmt) {
      const auto *declaration = stmt->as<Declare>();
      if (declaration && declaration->variable->type->isPointer() &&
          !kept.contains(declaration->variable))
        describe(declaration->variable);
    });
  }

  Block lower(const Block &block) {
    const size_t outerCount = visible.size();
    Block out;
    for (const Stmt &stmt : block) {
      if (const auto *declaration = stmt->as<Declare>())
        visible.push_back(declaration->variable);
      append(out, lower(stmt));
    }
    visible.resize(outerCount);
    return out;
  }

  bool hasLostTrack = false; ///< Of the object that some pointer is set to.

private:
  struct Parts {
    VariableSet objects;
    Type unit;
    Variable offset;
    Variable object;     ///< Null if there is no choice.
    Variable nextObject; ///< Both new values may rest on both old ones.
  };

  void describe(const Variable &pointer) {
    auto part = [&](const char *suffix, const Type &type) {
      return makeVariable(pointer->name + suffix, type, pointer->location);
    };
    Parts &own = parts[pointer] = {pointsTo.objectsAt(index(reference(pointer), constant(0))),
                                   innermostElement(pointer->type), part("", longType())};
    for (const Variable &object : own.objects)
      if (own.unit->isVoid() || !sameType(innermostElement(object->type), own.unit))
        own.unit = integerType(8, false);
    if (hasNulls || own.objects.size() > 1) {
      own.object = part("_object", intType());
      own.nextObject = part("_next_object", intType());
    }
  }

  /// Null for a null pointer, and for one that has stayed.
  Variable objectOf(const Expr &pointer) const {
    const VariableSet objects = pointsTo.objectsAt(index(pointer, constant(0)));
    return objects.size() == 1 ? *objects.begin() : nullptr;
  }

  Expr numberOf(const Variable &object) {
    return constant(object ? numbers.try_emplace(object, numbers.size()).first->second : noObject);
  }

  Expr valueOf(const Parts &own, const Type &type) {
    Expr value = hasNulls ? constant(0, type) : nullptr;
    for (const Variable &object : visible) {
      if (!own.objects.contains(object))
        continue;
      const Expr address =
          convert(addressOf(index(startOf(object, own.unit), reference(own.offset))), type);
      value =
          value ? select(equal(reference(own.object), numberOf(object)), address, value) : address;
    }
    return value ? value : constant(0, type);
  }

  /// `expr` with the choices among its pointers and places moved out of it.
  Expr lifted(const Expr &expr) {
    const auto *operation = expr->as<Binary>();
    const bool takesPointers = operation && operation->left->type->isPointer() &&
                               operation->op != BinaryOp::And && operation->op != BinaryOp::Or;
    Expr choice;
    forEachOperand(expr, [&](const Expr &operand) {
      const bool isPlace = expr->is<AddressOf>() || expr->is<Member>();
      if (!choice && operand->is<Select>() && (isPlace || operand->type->element))
        choice = operand;
    });
    if (choice && !expr->is<Select>() && (!operation || takesPointers))
      return overChoices(choice, [&](const Expr &chosen) -> Expr {
        // No access goes through a null pointer.
        if (expr->is<Index>() && isNull(chosen))
          return nullptr;
        return lifted(mapOperands(
            expr, [&](const Expr &operand) { return operand == choice ? chosen : operand; }));
      });
    if (const auto *element = expr->as<Index>())
      return index(element->base, element->index, expr->location);
    if (const auto *address = expr->as<AddressOf>())
      return addressOf(address->place);
    if (!takesPointers)
      return expr;
    const Variable left = objectOf(operation->left);
    const Variable right = objectOf(operation->right);
    if (left && right && left != right)
      return constant(operation->op == BinaryOp::NotEqual, expr->type);
    return operation->op == BinaryOp::Subtract ? difference(operation->left, operation->right)
                                               : expr;
  }

  Expr lower(const Expr &root) {
    return rewrite(root, [&](const Expr &expr) {
      const auto found = parts.find(referencedVariable(expr));
      return found == parts.end() ? lifted(expr) : valueOf(found->second, expr->type);
    });
  }

  Block setting(const Parts &own, const Expr &value, const Location &location) {
    const Expr offset = overChoices(value, [&](const Expr &pointer) {
      const Variable object = objectOf(pointer);
      hasLostTrack |= !object && !isNull(pointer);
      return object ? difference(convert(pointer, pointerTo(own.unit)), startOf(object, own.unit))
                    : constant(0, longType());
    });
    const Stmt moving = assign(reference(own.offset), offset, location);
    if (!own.object)
      return {moving};
    const Expr number =
        overChoices(value, [&](const Expr &pointer) { return numberOf(objectOf(pointer)); });
    return {assign(reference(own.nextObject), number, location), moving,
            assign(reference(own.object), reference(own.nextObject), location)};
  }

  /// A branch for each place that the statement may store to.
  static Block withOnePlace(const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    const Expr subject = store                  ? store->place
                         : stmt->is<Evaluate>() ? stmt->as<Evaluate>()->call
                                                : nullptr;
    const auto *choice = subject ? subject->as<Select>() : nullptr;
    if (!choice)
      return {stmt};
    auto decided = [&](bool holds) {
      return withOnePlace(rewriteExprs({stmt}, [&](const Expr &expr) {
                            const auto *other = expr->as<Select>();
                            if (!other || !sameExpr(other->condition, choice->condition))
                              return expr;
                            return holds ? other->whenTrue : other->whenFalse;
                          }).front());
    };
    return guard(choice->condition, decided(true), decided(false));
  }

  Block lower(const Stmt &stmt) {
    const auto [variable, value] = definitionIn(stmt);
    const auto found = parts.find(variable);
    if (found == parts.end())
      return withOnePlace(
          mapBlocks(mapOperands(stmt, [&](const Expr &operand) { return lower(operand); }),
                    [&](const Block &inner) { return lower(inner); }));
    const Parts &own = found->second;
    Block out;
    for (const Variable &part : {own.offset, own.object, own.nextObject})
      if (part && stmt->is<Declare>())
        out.push_back(declare(part, nullptr, stmt->location));
    if (value)
      append(out, setting(own, lower(value), stmt->location));
    return out;
  }

  analysis::PointsTo pointsTo;
  std::map<Variable, Parts> parts;
  std::map<Variable, int64_t> numbers;
  std::vector<Variable> visible;
  bool hasNulls = false;
};

} // namespace

void pointersAsOffsets(Function &function) {
  OffsetMaker maker(function);
  const Block body = maker.lower(function.body);
  bool isSound = !maker.hasLostTrack;
  // A loop's advance holds no branches.
  walk(body, [&](const Stmt &stmt) {
    isSound &= !stmt->is<While>() || !contains<If>(stmt->as<While>()->advance);
  });
  if (isSound)
    function.body = body;
}

} // namespace hmppc::transform
