// Assignments of any rank, and WHERE. The right side and the mask are read before anything is
// stored.

#include "Importer.h"

namespace hmppc::fortran {
namespace {

/// The steps from a variable to `place`, the variable first.
std::vector<Expr> stepsTo(Expr place) {
  std::vector<Expr> steps;
  while (true) {
    steps.insert(steps.begin(), place);
    if (const auto *element = place->as<ir::Index>())
      place = element->base;
    else if (const auto *member = place->as<ir::Member>())
      place = member->base;
    else
      return steps;
  }
}

Expr unconverted(const Expr &expr) {
  const auto *conversion = expr->as<ir::Convert>();
  return conversion && conversion->operand->type->isInteger() ? unconverted(conversion->operand)
                                                              : expr;
}

/// `m = max(m, x)`   =>   `m = x > m ? x : m`, which the analyses know as an extreme of integers.
Expr asContest(const Expr &value, const Expr &place) {
  const auto *node = value->as<ir::Binary>();
  if (!node || (node->op != ir::BinaryOp::Max && node->op != ir::BinaryOp::Min))
    return value;
  Expr own;
  Expr rival;
  for (const Expr &operand : operandsOf(value, node->op)) {
    if (ir::sameExpr(unconverted(operand), place))
      own = operand;
    else
      rival = rival ? ir::binary(node->op, rival, operand) : operand;
  }
  if (!own || !rival)
    return value;
  const auto beats = node->op == ir::BinaryOp::Max ? ir::BinaryOp::Greater : ir::BinaryOp::Less;
  return ir::select(ir::binary(beats, rival, own), rival, own);
}

/// Whether `access` is never what another iteration has for `place`.
bool isOwnOrApart(const Expr &access, const Expr &place,
                  llvm::function_ref<bool(const Expr &)> isInvariant) {
  const std::vector<Expr> used = stepsTo(access);
  const std::vector<Expr> stored = stepsTo(place);
  if (!ir::sameExpr(used.front(), stored.front()))
    return false;
  bool mayBeOther = false;
  for (size_t step = 1; step < stored.size(); ++step) {
    const auto *own = stored[step]->as<ir::Index>();
    if (step >= used.size())
      mayBeOther |= own && !isInvariant(own->index);
    else if (!own && used[step]->as<ir::Member>()->field != stored[step]->as<ir::Member>()->field)
      return true;
    else if (own) {
      const Expr &other = used[step]->as<ir::Index>()->index;
      mayBeOther |=
          !areSameIntegers(own->index, other) && !(isInvariant(own->index) && isInvariant(other));
    }
  }
  return !mayBeOther;
}

} // namespace

void Importer::countTo(const std::string &name, const Expr &count,
                       llvm::function_ref<void(const Expr &)> body) {
  if (!count)
    refuse(here, "an array of assumed size is used whole", "give the last upper bound");
  const ir::Variable counter = ir::makeVariable(name, count->type, here);
  fixed.insert(counter);
  ir::For loop{loopIds.next(), counter, ir::constant(0, count->type), count};
  loop.body = out.collect([&] { body(ir::reference(counter, here)); });
  if (!loop.body.empty())
    out.emit(ir::makeStmt(std::move(loop), here));
}

void Importer::forEachElement(llvm::ArrayRef<Expr> extents,
                              llvm::function_ref<void(const Subscripts &)> body) {
  if (extents.empty())
    return body({});
  countTo("i" + std::to_string(extents.size()), extents.back(), [&](const Expr &counter) {
    forEachElement(extents.drop_back(), [&](Subscripts inner) {
      inner.push_back(counter);
      body(inner);
    });
  });
}

void Importer::emitIf(const Expr &condition, llvm::function_ref<void()> body) {
  if (ir::constantValue(condition) == 0)
    return;
  const ir::Block statements = out.collect(body);
  if (ir::constantValue(condition))
    out.emit(statements);
  else
    out.emit(ir::makeStmt(ir::If{condition, statements}, here));
}

void Importer::store(const Expr &place, const Expr &value) {
  noteAddressed(place);
  const Expr stored = converted(asContest(value, place), place->type);
  if (place->type->isComplex())
    storeComplex(place, stored);
  else
    out.emit(ir::assign(place, stored, here));
}

/// A copy of what `mask` selects.
Value Importer::stored(const std::string &name, const Value &value, const Value *mask) {
  if (value.rank() == 0)
    return frozen(value);
  const Value copy = declareArray(name, value.type, value.extents);
  forEachElement(value.extents, [&](const Subscripts &own) {
    emitIf(mask ? mask->element(own) : ir::constant(1),
           [&] { store(copy.at(own), value.at(own)); });
  });
  return copy;
}

Value Importer::cheapened(const Value &value) {
  const Expr anywhere = ir::reference(ir::makeVariable("any", ir::longType()));
  Expr element;
  const ir::Block work =
      out.collect([&] { element = value.element(Subscripts(value.rank(), anywhere)); });
  return work.empty() && element->is<ir::Index>() ? value : stored("operand", value);
}

bool Importer::readsOtherElements(const ir::Block &nest, const Expr &place) const {
  const ir::Variable array = aliases.objectOf(place);
  const std::vector<ir::Variable> outer = ir::freeVariables(nest);
  auto isInvariant = [&](const Expr &subscript) {
    return llvm::all_of(ir::freeVariables(subscript), [&](const ir::Variable &used) {
      return used != array && llvm::is_contained(outer, used);
    });
  };
  bool isFound = false;
  std::function<void(const Expr &)> visit = [&](const Expr &expr) {
    if (aliases.objectOf(expr) != array)
      return ir::forEachOperand(expr, visit);
    isFound |= !isOwnOrApart(expr, place, isInvariant);
    for (const Expr &step : stepsTo(expr))
      if (const auto *element = step->as<ir::Index>())
        visit(element->index);
  };
  ir::walk(nest, [&](const ir::Stmt &stmt) { ir::forEachOperand(stmt, visit); });
  return isFound;
}

void Importer::assign(const Value &target, const Value &source, const Value *mask) {
  if (!target.holder.empty() || !source.holder.empty())
    refuse(here, "a structure that holds more than numbers is assigned whole",
           "assign its components one by one");
  if (!target.isPlace)
    refuse(here, "this assigns a saved variable of a procedure that the codelet calls, or a value",
           "make it an argument, or a variable of a module");
  if (target.rank() == 0) {
    const Expr value = source.element();
    return store(lastStored = target.element(), value);
  }
  Expr place;
  auto nestFor = [&](const Value &elements, const Value *selection) {
    return out.collect([&] {
      forEachElement(target.extents, [&](const Subscripts &own) {
        emitIf(selection ? selection->element(own) : ir::constant(1), [&] {
          const Expr value = elements.element(own);
          store(place = target.at(own), value);
        });
      });
    });
  };
  const Value elements = frozen(source);
  ir::Block nest = nestFor(elements, mask);
  if (place && readsOtherElements(nest, place)) {
    const Value selection = mask ? storedMask(*mask) : Value();
    const Value *kept = mask ? &selection : nullptr;
    nest = nestFor(stored("copy", elements, kept), kept);
    if (readsOtherElements(nest, place))
      refuse(here, "an array gives its own subscripts in this assignment", "copy them first");
  }
  out.emit(nest);
  lastStored = place;
}

Value Importer::storedMask(Value mask) {
  mask.type = ir::integerType(8, true);
  return stored("mask", mask);
}

/// Fortran would give the variable new memory if the shapes differed.
void Importer::requireShape(const Entity &entity, const Value &target, const Value &source) {
  for (auto [own, given] : llvm::zip(target.extents, source.extents)) {
    if (areSameIntegers(own, given))
      continue;
    const Expr fits = ir::equal(atLeastZero(own), atLeastZero(given));
    if (!isOverParameters(fits))
      refuse(here, "this assignment may allocate '" + entity.name + "' anew",
             "assign to a section, as in '" + entity.name + "(:) ='");
    conditions.push_back(ir::simplify(fits));
  }
}

void Importer::assignment(const Statement &statement, const Value *mask) {
  const Expression &left = statement.expressions.front();
  const Value source = value(statement.expressions.back());
  const Entity *entity = left->entity;
  const bool mayAllocate = entity && entity->isAllocatable && !mask && source.rank() > 0;
  if (mayAllocate && isLocal(*entity) && !bindings.contains(entity)) {
    checkIsFit(*entity);
    bindings[entity] =
        declareArray(entity->name, irTypeOf(entity->type), source.extents, source.origins);
    allocations.push_back(entity);
  }
  const Value target = value(left);
  if (mayAllocate)
    requireShape(*entity, target, source);
  assign(target, source, mask);
}

/// Each mask is read when its arm is reached, and only where no earlier arm was taken.
void Importer::where(const Statement &statement, const Value *outerMask) {
  std::optional<Value> pending = outerMask ? std::optional(*outerMask) : std::nullopt;
  auto within = [&](const Value &test, bool isNegated) {
    Value mask = test;
    mask.at = [=, this, outer = pending](const Subscripts &own) {
      auto holds = [&] {
        const Expr truth = test.at(own);
        return isNegated ? ir::logicalNot(truth) : frontend::truthOf(truth);
      };
      return outer ? out.shortCircuit(ir::BinaryOp::And, outer->at(own), holds, here) : holds();
    };
    return mask;
  };
  const std::vector<Statement> &first = statement.bodies.front().statements;
  const bool isUsedOnce = statement.bodies.size() == 1 && first.size() == 1 &&
                          first.front().kind == Statement::Kind::Assign;
  for (auto [arm, body] : llvm::enumerate(statement.bodies)) {
    Value mask = pending.value_or(Value());
    if (arm < statement.expressions.size()) {
      mask = within(value(statement.expressions[arm]), false);
      if (!isUsedOnce)
        mask = storedMask(mask);
      pending = within(mask, true);
    }
    for (const Statement &inner : body.statements) {
      here = inner.location.isKnown() ? inner.location : here;
      if (inner.kind == Statement::Kind::Assign)
        assignment(inner, &mask);
      else if (inner.kind == Statement::Kind::Where)
        where(inner, &mask);
      else if (inner.kind != Statement::Kind::Nothing)
        refuse(here, "this WHERE holds more than intrinsic assignments", "write it as a loop");
    }
  }
}

} // namespace hmppc::fortran
