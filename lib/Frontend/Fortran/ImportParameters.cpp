// The data that a codelet takes from the host.

#include "Importer.h"

namespace hmppc::fortran {
namespace {

using Role = Parameter::Role;
using Source = Parameter::Source;

/// A larger record is not passed by value, since kernels take only so many bytes of parameters.
constexpr uint64_t largestValue = 256;

std::string identifierOf(const Path &path) {
  std::string name = path.front()->name + componentsOf(path);
  std::ranges::replace(name, '%', '_');
  return name;
}

/// Old code declares `a(1)` or `a(n,1)` for an array of any size.
bool understatesSize(const Entity &entity) {
  const Expression &last = entity.bounds.back().upper;
  return entity.isDummy && last && last->kind == ExpressionNode::Kind::Integer &&
         last->integer == 1;
}

} // namespace

/// Whether the code that the codelet starts with can name it.
bool Importer::canReach(const Path &path) const {
  const Entity &root = *path.front();
  for (const Entity *component : llvm::drop_begin(path))
    if (component->isPrivate && !code.scope->isWithin(*component->owner->parent))
      return false;
  return root.commonBlock || !code.scope->nameOf(root).empty() ||
         (root.owner->kind == Scope::Kind::Module && !root.isPrivate &&
          !code.scope->isWithin(*root.owner));
}

/// Procedures may give one place in a COMMON block different names and shapes.
std::optional<Value> Importer::sameStorage(const Entity &entity) {
  const Value shape = shapeOf(entity);
  for (const auto &[path, known] : captures) {
    const Entity &other = *path.front();
    if (other.commonBlock != entity.commonBlock || other.commonOffset != entity.commonOffset ||
        !ir::sameType(known.type, irTypeOf(entity.type)) ||
        (known.rank() == 0) != (shape.rank() == 0) ||
        ir::constantValue(sizeOf(shape.extents)) > ir::constantValue(sizeOf(known.extents)))
      continue;
    if (shape.rank() == 0)
      return known;
    Value view = sequenceFrom(known.at(Subscripts(known.rank(), ir::constant(0))), shape.extents);
    view.origins = shape.origins;
    return view;
  }
  return std::nullopt;
}

Value Importer::capture(const Path &path) {
  if (auto known = captures.find(path); known != captures.end())
    return known->second;
  const Entity &entity = *path.back();
  const std::string name = "'" + path.front()->name + componentsOf(path) + "'";
  if (!canReach(path)) {
    // A procedure's own table is set once, and the store that would change it is refused.
    if (path.size() == 1 && entity.initial && entity.owner->kind != Scope::Kind::Module &&
        entity.owner->kind != Scope::Kind::Program && !code.scope->isWithin(*entity.owner))
      return constantOf(entity);
    refuse(here, name + " is saved or private, and the codelet cannot name it",
           "pass it as an argument, or make it a public variable of a module");
  }
  if (entity.type.derived && !canBePassed(entity.type) && entity.bounds.empty() &&
      entity.unfit.empty() && !entity.commonBlock) {
    if (entity.isOptional || entity.isDeferred())
      refuse(here, name + " may be absent, and holds more than numbers", "pass its components");
    return {.holder = path};
  }
  checkIsFit(entity);
  if (!canBePassed(entity.type))
    refuse(here, name + " is an array of a type that has procedures",
           "pass its components as arrays of their own");
  if (entity.isDeferred() && (entity.isOptional || entity.commonBlock))
    refuse(here, name + " is a pointer or is allocatable, and is also optional or in COMMON",
           "pass it as a plain array");
  if (std::optional<Value> shared = entity.commonBlock ? sameStorage(entity) : std::nullopt)
    return captures[path] = *shared;

  Value result =
      entity.bounds.empty() ? captureScalar(describe(path)) : captureArray(describe(path));
  if (entity.isOptional || entity.isDeferred())
    result.presence = [this, path] { return addNumber(path, Source::Presence); };
  return captures[path] = result;
}

Parameter Importer::describe(const Path &path) const {
  const Entity &root = *path.front();
  Parameter parameter{.name = root.name + componentsOf(path), .path = path};
  const std::vector<const Entity *> &dummies = code.scope->dummies;
  if (code.isRegion) {
    const std::string local = code.scope->nameOf(root);
    if (!local.empty() && !code.residents.contains(&root)) {
      parameter.role = Role::Formal;
      parameter.name = local + componentsOf(path);
    }
  } else if (auto dummy = llvm::find(dummies, &root); dummy != dummies.end()) {
    parameter.role = path.size() == 1 ? Role::Formal : Role::Member;
    parameter.position = dummy - dummies.begin();
  }
  parameter.isResult = code.isRegion ? path.back()->bounds.empty() && addressed.contains(path)
                                     : &root == code.scope->result;
  return parameter;
}

Expr Importer::addNumber(const Path &path, Source source, unsigned dimension) {
  for (const Parameter &known : parameters)
    if (known.source == source && known.path == path && known.dimension == dimension)
      return ir::reference(known.variable);
  std::string name = identifierOf(path);
  if (source == Source::Presence)
    name += "_is_there";
  else
    name += (source == Source::Extent ? "_extent" : "_first") + std::to_string(dimension + 1);
  const ir::Variable number = ir::makeVariable(name, ir::longType(), path.back()->location);
  parameters.push_back({Role::Hidden, source, name, path, dimension, 0, number});
  fixed.insert(number);
  return ir::reference(number);
}

bool Importer::isOverParameters(const Expr &expr) const {
  return isFixed(expr) && llvm::all_of(ir::freeVariables(expr), [&](const ir::Variable &used) {
           return std::ranges::find(parameters, used, &Parameter::variable) != parameters.end();
         });
}

/// The analyses gain most from bounds as they are declared. The host tells the others.
Value Importer::captureArray(Parameter parameter) {
  const Path &path = parameter.path;
  const Entity &entity = *path.back();
  const bool isDeclaredHere = !code.isRegion && entity.owner == code.scope;
  auto declared = [&](const Expression &bound) -> Expr {
    if (!bound || (!isDeclaredHere && bound->kind != ExpressionNode::Kind::Integer))
      return nullptr;
    const frontend::Sequencer before = std::exchange(out, {});
    Expr number;
    try {
      number = integer(bound);
    } catch (const Refusal &) { // NOLINT(bugprone-empty-catch): the host has evaluated it.
    }
    out = before;
    return number && isOverParameters(number) ? number : nullptr;
  };
  for (auto [dimension, bounds] : llvm::enumerate(entity.bounds)) {
    const Expr lower = declared(bounds.lower);
    const Expr upper = declared(bounds.upper);
    parameter.origins.push_back(lower ? lower : addNumber(path, Source::Origin, dimension));
    if (entity.isAssumedSize && dimension + 1 == entity.bounds.size())
      parameter.extents.emplace_back();
    else
      parameter.extents.push_back(lower && upper ? countOf(lower, upper)
                                                 : addNumber(path, Source::Extent, dimension));
  }
  const ir::Type row = arrayTypeOf(irTypeOf(entity.type), parameter.extents, 1);
  parameter.variable = ir::makeVariable(identifierOf(path), ir::pointerTo(row), entity.location);
  const Value array =
      arrayValue(ir::reference(parameter.variable), parameter.extents, parameter.origins);
  if (understatesSize(entity))
    parameter.extents.back() = nullptr;
  else
    wholeArrays[parameter.variable] = array;
  aliases.pointerParameters.insert(parameter.variable);
  parameters.push_back(std::move(parameter));
  return array;
}

/// A number that the body assigns is worked on in a variable, which the planner can reduce into or
/// make private.
Value Importer::captureScalar(Parameter parameter) {
  const Path path = parameter.path;
  const Entity &entity = *path.back();
  const ir::Type type = irTypeOf(entity.type);
  const std::string name = identifierOf(path);
  const bool isAddressed = addressed.contains(path);
  const bool isByValue = !isAddressed || (entity.isValue && !code.isRegion);
  const ir::Variable copy = ir::makeVariable(name, type, entity.location);
  if (isByValue && *ir::constantBytes(type) <= largestValue) {
    parameter.variable = ir::makeVariable(name, type, entity.location);
    parameters.push_back(parameter);
    if (isAddressed) {
      prologue.push_back(ir::declare(copy, ir::reference(parameter.variable), entity.location));
      return scalarValue(ir::reference(copy), true);
    }
    passedByValue[parameter.variable] = path;
    fixed.insert(parameter.variable);
    return scalarValue(ir::reference(parameter.variable), true);
  }

  parameter.variable = ir::makeVariable(entity.type.derived ? name : name + "_at",
                                        ir::pointerTo(type), entity.location);
  parameter.extents = {ir::constant(1)};
  aliases.pointerParameters.insert(parameter.variable);
  parameters.push_back(parameter);
  const Expr place = ir::index(ir::reference(parameter.variable), ir::constant(0), entity.location);
  if (entity.isAllocatable)
    conditions.push_back(addNumber(path, Source::Presence));
  if (entity.type.derived)
    return scalarValue(place, true);
  if (entity.isOptional || entity.isPointer) {
    const Expr isThere = addNumber(path, Source::Presence);
    prologue.push_back(ir::declare(copy, frontend::zeroOf(type), entity.location));
    ir::append(prologue, ir::guard(isThere, {ir::assign(ir::reference(copy), place, here)}));
    ir::append(epilogue, ir::guard(isThere, {ir::assign(place, ir::reference(copy), here)}));
  } else {
    prologue.push_back(ir::declare(copy, place, entity.location));
    epilogue.push_back(ir::assign(place, ir::reference(copy), entity.location));
  }
  return scalarValue(ir::reference(copy), true);
}

void Importer::noteAddressed(const Expr &place) {
  if (auto passed = passedByValue.find(ir::owningVariable(place)); passed != passedByValue.end())
    addressed.insert(passed->second);
}

} // namespace hmppc::fortran
