// What a name stands for: a local variable, a constant, or something of the host's.

#include "Importer.h"

namespace hmppc::fortran {

Value Importer::variable(const Entity &entity) {
  if (auto bound = bindings.find(&entity); bound != bindings.end()) {
    if (const auto *refusal = std::get_if<Refusal>(&bound->second))
      throw Refusal{here, refusal->reason};
    return std::get<Value>(bound->second);
  }
  if (auto unbound = unboundDummies.extract(&entity)) {
    Value dummy = associate(entity, unbound.mapped());
    bindings[&entity] = dummy;
    return dummy;
  }
  if (entity.isConstant)
    return constantOf(entity);
  if (!isLocal(entity))
    return capture({&entity});
  if (entity.isAllocatable)
    refuse(here, "'" + entity.name + "' is used outside the block of its ALLOCATE",
           "allocate it once, in a block that holds all of its uses");
  Value local = declareLocal(entity);
  bindings[&entity] = local;
  return local;
}

void Importer::checkIsFit(const Entity &entity) const {
  if (!entity.unfit.empty())
    throw Refusal{here, entity.unfit};
  if (entity.type.kind == Type::Kind::Other)
    refuse(here, "'" + entity.name + "' has a type that no device has",
           "use integers, logicals, and reals or complex numbers of 4 or 8 bytes");
  if (!isPlain(entity.type))
    refuse(here, "the type of '" + entity.name + "' holds more than numbers of fixed size",
           "pass its components as arrays of their own");
}

bool Importer::isLocal(const Entity &entity) const {
  const bool isOfCaller =
      entity.owner == code.scope && (entity.isDummy || &entity == code.scope->result);
  return activeScopes.contains(entity.owner) && !entity.isSaved && !entity.commonBlock &&
         !isOfCaller;
}

/// A variable that no device can have is refused only where it is used.
void Importer::bindOrPostponeRefusal(const Entity &entity) {
  frontend::Sequencer outer = std::exchange(out, {});
  try {
    outer.emit(out.collect([&] { variable(entity); }));
  } catch (const Refusal &refusal) {
    bindings[&entity] = refusal;
  }
  out = std::move(outer);
}

void Importer::enter(const Scope &scope) {
  activeScopes.insert(&scope);
  for (const Entity *entity : scope.locals)
    if (isLocal(*entity) && !entity->isConstant && !entity->isAllocatable)
      bindOrPostponeRefusal(*entity);
}

void Importer::leave(const Scope &scope) {
  activeScopes.erase(&scope);
  std::erase_if(bindings, [&](const auto &entry) { return entry.first->owner == &scope; });
}

Value Importer::shapeOf(const Entity &entity) {
  Value shape;
  for (const Bounds &bounds : entity.bounds) {
    const Expr origin =
        bounds.lower ? frozen(entity.name + "_first", integer(bounds.lower)) : ir::constant(1);
    shape.origins.push_back(origin);
    shape.extents.push_back(
        bounds.upper ? frozen(entity.name + "_extent", countOf(origin, integer(bounds.upper)))
                     : nullptr);
  }
  return shape;
}

Value Importer::declareLocal(const Entity &entity) {
  checkIsFit(entity);
  if (entity.isPointer)
    refuse(here, "'" + entity.name + "' is a local pointer", "use ASSOCIATE");
  const ir::Type type = irTypeOf(entity.type);
  // The bounds of a region's private array may have been computed long ago.
  const bool hasHostBounds = !entity.bounds.empty() && llvm::is_contained(code.privates, &entity);
  const Value shape = hasHostBounds ? capture({&entity}) : shapeOf(entity);
  const Value local = shape.rank() == 0
                          ? scalarValue(declareVariable(entity.name, type), true)
                          : declareArray(entity.name, type, shape.extents, shape.origins);
  if (entity.initial && !entity.isSaved)
    assign(local, value(entity.initial));
  else
    initialise(local, entity.type);
  return local;
}

/// Gives components their default values.
void Importer::initialise(const Value &target, const Type &type) {
  if (!type.derived)
    return;
  forEachElement(target.extents, [&](const Subscripts &subscripts) {
    const Value element = scalarValue(target.element(subscripts), true);
    for (const Entity *part : type.derived->components) {
      if (part->initial)
        assign(component(element, *part), value(part->initial));
      else
        initialise(component(element, *part), part->type);
    }
  });
}

Value Importer::constantOf(const Entity &entity) {
  checkIsFit(entity);
  if (!entity.initial)
    refuse(here, "the value of '" + entity.name + "' is not known", "pass it as an argument");
  Value result = value(entity.initial);
  if (!entity.bounds.empty()) {
    const Value shape = shapeOf(entity);
    result = reshaped(result, shape.extents);
    result.origins = shape.origins;
  }
  result.isPlace = false;
  return result;
}

void Importer::allocate(const Statement &statement) {
  for (const Expression &object : statement.expressions) {
    const Expression &name =
        statement.kind == Statement::Kind::Allocate ? object->operands.front() : object;
    if (!name->entity || !isLocal(*name->entity) || name->entity->isDummy ||
        !name->entity->isAllocatable)
      refuse(here, "it allocates or frees memory that outlives the call",
             "do that before or after the call");
    const Entity &entity = *name->entity;
    bindings.erase(&entity);
    if (statement.kind == Statement::Kind::Deallocate)
      continue;
    Entity sized = entity;
    for (auto [bounds, given] : llvm::zip(sized.bounds, llvm::drop_begin(object->operands)))
      bounds = {given->operands[0], given->operands[1]};
    bindings[&entity] = declareLocal(sized);
    allocations.push_back(&entity);
  }
}

} // namespace hmppc::fortran
