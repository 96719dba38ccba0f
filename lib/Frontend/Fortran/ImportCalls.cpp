// Calls of the user's procedures. Each is written out in place, with its dummies standing for its
// actuals, so that a section needs no copy.

#include "Importer.h"
#include "hmppc/Support/Limits.h"
#include "hmppc/Transform/Jumps.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::fortran {

/// The elements from `element` on, as an array with these extents.
Value Importer::sequenceFrom(const Expr &element, const std::vector<Expr> &extents) {
  Value result{.type = element->type, .extents = extents, .isPlace = true};
  // Subscripts stay apart if the rows are those of the actual.
  Expr row = element;
  size_t dimension = 0;
  auto isWholeRow = [&](const ir::Index *step) {
    return step && step->base->type->isArray() &&
           ir::constantValue(ir::simplify(step->index)) == 0 &&
           areSameIntegers(step->base->type->extent, extents[dimension]);
  };
  for (; dimension + 1 < extents.size() && isWholeRow(row->as<ir::Index>()); ++dimension)
    row = row->as<ir::Index>()->base;
  const auto *outer = row->as<ir::Index>();
  if (outer && dimension + 1 == extents.size() &&
      (!outer->base->is<ir::Index>() || isWholeRow(outer))) {
    result.at = [start = *outer](const Subscripts &own) {
      Subscripts all(own.rbegin(), own.rend());
      all.front() = ir::simplify(ir::add(start.index, all.front()));
      return ir::cell(start.base, all);
    };
    return result;
  }
  if (!element->is<ir::Index>())
    refuse(here, "a scalar is passed for an array", "pass an array of one element");
  noteAddressed(element);
  aliases.addressTaken.insert(aliases.objectOf(element));
  result.at = [=](const Subscripts &own) {
    return ir::index(ir::addressOf(element), offsetOf(own, extents));
  };
  return result;
}

Value Importer::associate(const Entity &dummy, const std::optional<Value> &actual) {
  if (actual && !actual->holder.empty())
    return *actual;
  checkIsFit(dummy);
  const ir::Type type = irTypeOf(dummy.type);
  if (!actual) {
    Value nothing =
        dummy.bounds.empty()
            ? scalarValue(declareVariable(dummy.name, type, frontend::zeroOf(type)), true)
            : declareArray(dummy.name, type, {dummy.bounds.size(), ir::constant(1)});
    nothing.presence = [] { return ir::constant(0); };
    return nothing;
  }
  const bool isTruth = dummy.type.kind == Type::Kind::Logical && !actual->isPlace;
  if ((!ir::sameType(actual->type, type) && !isTruth) ||
      (dummy.bounds.empty() && actual->rank() > 0))
    refuse(here, "the actual for '" + dummy.name + "' has another type or rank",
           "pass what the procedure declares");

  Value result = *actual;
  if (dummy.bounds.empty()) {
    if (dummy.isValue)
      result = scalarValue(declareVariable(dummy.name, type, actual->element()), true);
    else if (actual->isPlace)
      result = scalarValue(frozenPlace(actual->element()), true);
    else
      result = scalarValue(frozen(dummy.name, converted(actual->element(), type)));
  } else if (dummy.isDeferred()) {
    if (dummy.isAllocatable && dummy.intent == Entity::Intent::Out)
      refuse(here, "'" + dummy.name + "' is freed by the call", "give it INTENT(INOUT)");
  } else {
    const Value shape = shapeOf(dummy);
    if (!actual->isPlace || dummy.isValue) {
      result.type = type;
      result = stored(dummy.name, result);
    }
    const bool assumesShape = !dummy.isAssumedSize && !dummy.bounds.back().upper;
    if (!assumesShape && (result.rank() == 0 || result.whole))
      result = sequenceFrom(frozenPlace(result.element({result.rank(), ir::constant(0)})),
                            shape.extents);
    else if (!assumesShape)
      result = reshaped(result, shape.extents);
    result.origins = shape.origins;
  }
  result.presence = dummy.isOptional || dummy.isDeferred() ? actual->presence : nullptr;
  if (dummy.intent == Entity::Intent::Out && !dummy.isAssumedSize)
    emitIf(result.presence ? result.presence() : ir::constant(1),
           [&] { initialise(result, dummy.type); });
  return result;
}

Value Importer::inlineCall(const Scope &callee, const Arguments &actuals) {
  if (activeScopes.contains(&callee) || (&callee == code.scope))
    refuse(here, "'" + callee.name + "' is recursive",
           "write it as a loop, with a local array for a stack if it needs one");
  if (activeScopes.size() >= limits::deepestCalls)
    refuse(here, "calls nest more than " + llvm::Twine(limits::deepestCalls) + " deep",
           "merge some of the procedures");
  if (actuals.size() > callee.dummies.size() || llvm::is_contained(callee.dummies, nullptr))
    refuse(here, "'" + callee.name + "' takes a procedure or a label, or fewer arguments",
           "pass only the data that it declares");

  // The bounds of one dummy may rest on another.
  for (auto [position, dummy] : llvm::enumerate(callee.dummies))
    unboundDummies[dummy] = position < actuals.size() ? actuals[position] : std::nullopt;
  for (const Entity *dummy : callee.dummies)
    bindOrPostponeRefusal(*dummy);
  enter(callee);
  Value result;
  if (callee.formula) {
    checkIsFit(*callee.result);
    result = scalarValue(converted(scalar(callee.formula), irTypeOf(callee.result->type)));
  } else {
    const ir::Block body = procedureBody(callee, callee.body.statements);
    // Each copy needs labels of its own.
    out.emit(ir::contains<ir::Return>(body)
                 ? ir::clone(transform::withoutReturns(body, nullptr), {}, loopIds)
                 : body);
    if (callee.result)
      result = variable(*callee.result);
  }
  leave(callee);
  result.isPlace = false;
  result.origins.clear();
  return result;
}

Value Importer::call(const ExpressionNode &source) {
  const Scope *callee = source.callee ? source.callee : program.externalProcedure(source.name);
  const bool isIntrinsic = callee && !callee->location.isKnown();
  if (!callee || isIntrinsic)
    refuse(here, "the body of '" + source.name + "' is not in sight",
           "put it in this file, or in a module that is compiled with hmppc");
  const Arguments actuals = argumentsOf(source);
  if (callee->result && !callee->formula && isPlain(source.type) &&
      (!isPlain(callee->result->type) ||
       !ir::sameType(irTypeOf(source.type), irTypeOf(callee->result->type))))
    refuse(here, "'" + source.name + "' is declared with another type here",
           "declare it alike everywhere");
  auto isArray = [](const std::optional<Value> &actual) { return actual && actual->rank() > 0; };
  if (!callee->isElemental || llvm::none_of(actuals, isArray))
    return inlineCall(*callee, actuals);

  Arguments held = actuals;
  for (auto [dummy, actual] : llvm::zip(callee->dummies, held)) {
    // A subroutine may store to what another of its arguments is computed from.
    const bool isInput = dummy && dummy->intent == Entity::Intent::In;
    if (actual && actual->holder.empty() && !actual->presence && isInput &&
        (actual->rank() == 0 || (!callee->result && !actual->isPlace)))
      actual = stored(dummy->name, *actual);
  }
  auto at = [=, this, location = here](const Subscripts &own) {
    const llvm::SaveAndRestore position(here, location);
    Arguments elements = held;
    for (std::optional<Value> &element : elements)
      if (isArray(element)) {
        auto presence = element->presence;
        element = scalarValue(element->at(own), element->isPlace);
        element->presence = presence;
      }
    const Value result = inlineCall(*callee, elements);
    return callee->result ? result.element() : nullptr;
  };
  const std::vector<Expr> &extents = (*llvm::find_if(held, isArray))->extents;
  if (callee->result) {
    checkIsFit(*callee->result);
    return {irTypeOf(callee->result->type), extents, at};
  }
  forEachElement(extents, [&](const Subscripts &own) { at(own); });
  return {};
}

} // namespace hmppc::fortran
