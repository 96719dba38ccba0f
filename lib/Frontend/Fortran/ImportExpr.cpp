// Designators, constants and constructors.

#include "Importer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::fortran {
namespace {

using Kind = ExpressionNode::Kind;

Expr locatedAt(const Expr &expr, const Location &location) {
  ir::ExprNode copy = *expr;
  copy.location = location;
  return std::make_shared<const ir::ExprNode>(std::move(copy));
}

Value locatedAt(Value value, const Location &location) {
  if (value.isPlace)
    value.at = [=, at = value.at](const Subscripts &own) { return locatedAt(at(own), location); };
  return value;
}

unsigned fieldOf(const ir::Type &record, const Entity &component) {
  const std::vector<ir::Field> &fields = record->record->fields;
  return std::ranges::find(fields, component.name, &ir::Field::name) - fields.begin();
}

} // namespace

Expr realConstant(double value, const ir::Type &type) {
  return ir::makeExpr(type, ir::FloatingConstant{value});
}

Value Importer::value(const Expression &source) {
  const ExpressionNode &node = *source;
  const llvm::SaveAndRestore position(here, node.location.isKnown() ? node.location : here);
  switch (node.kind) {
  case Kind::Integer:
    return scalarValue(ir::constant(node.integer, irTypeOf(node.type)));
  case Kind::Real:
    return scalarValue(realConstant(node.real, irTypeOf(node.type)));
  case Kind::Variable:
    return locatedAt(variable(*node.entity), here);
  case Kind::Component:
    return locatedAt(component(value(node.operands.front()), *node.entity), here);
  case Kind::Subscripted:
    return locatedAt(subscripted(node), here);
  case Kind::Intrinsic:
    return intrinsic(node);
  case Kind::Call:
    return call(node);
  case Kind::Structure:
    return structure(node);
  case Kind::List:
    return list(node);
  case Kind::ImpliedDo:
    return impliedDo(node);
  case Kind::ImpliedIndex:
    return scalarValue(ir::convert(impliedIndices.at(node.name), ir::longType()));
  case Kind::Triplet:
  case Kind::Unfit:
    break;
  }
  throw Refusal{here, node.name};
}

Expr Importer::scalar(const Expression &source) {
  return value(source).element();
}

Expr Importer::integer(const Expression &source) {
  const Expr number = scalar(source);
  return narrowed(
      ir::simplify(number->type->isInteger() ? number : ir::convert(number, ir::intType())));
}

Value Importer::component(const Value &base, const Entity &entity) {
  if (!base.holder.empty()) {
    Path path = base.holder;
    path.push_back(&entity);
    return capture(path);
  }
  const unsigned field = fieldOf(base.type, entity);
  if (base.rank() > 0) {
    auto at = [=](const Subscripts &own) { return frontend::memberOf(base.at(own), field); };
    return {base.type->record->fields[field].type, base.extents, at, {}, base.isPlace};
  }
  Expr record = base.element();
  if (record->is<ir::Aggregate>() || record->is<ir::Select>())
    record = declareVariable("record", record->type, record);
  if (entity.bounds.empty())
    return scalarValue(frontend::memberOf(record, field, here), base.isPlace);
  const Value shape = shapeOf(entity);
  Value array = arrayValue(frontend::memberOf(frozenPlace(record), field, here), shape.extents,
                           shape.origins);
  array.isPlace = base.isPlace;
  return array;
}

Value Importer::subscripted(const ExpressionNode &source) {
  const ExpressionNode &named = *source.operands.front();
  const auto subscripts = llvm::ArrayRef(source.operands).drop_front();
  const Value array = value(source.operands.front());
  if (!array.type || !array.type->isArray())
    return section(array, subscripts);
  // In `p(:)%x(2)`, each element of `p` has an array of its own.
  Subscripts inner;
  for (auto [subscript, origin] : llvm::zip(subscripts, shapeOf(*named.entity).origins))
    inner.insert(inner.begin(),
                 frozen("subscript", ir::simplify(ir::subtract(integer(subscript), origin))));
  auto at = [=](const Subscripts &own) { return ir::cell(array.at(own), inner); };
  return {ir::innermostElement(array.type), array.extents, at, {}, array.isPlace};
}

Value Importer::section(const Value &array, llvm::ArrayRef<Expression> subscripts) {
  if (array.rank() != subscripts.size())
    refuse(here, "this array has another rank than its subscripts", "declare it alike everywhere");
  // For each dimension of the array: where it is, counted from 0, for each subscript of ours.
  std::vector<Value> positions;
  for (auto [dimension, subscript] : llvm::enumerate(subscripts)) {
    const Expr origin = array.origin(dimension);
    auto fromOrigin = [=](const Expr &number) {
      return narrowed(ir::simplify(ir::subtract(narrowed(number), origin)));
    };
    if (subscript->kind != Kind::Triplet) {
      positions.push_back(elementwise({value(subscript)}, ir::longType(),
                                      [=](auto &number) { return fromOrigin(number.front()); }));
      continue;
    }
    const std::vector<Expression> &parts = subscript->operands;
    const Expr first = parts[0] ? frozen("first", fromOrigin(integer(parts[0]))) : ir::constant(0);
    const Expr last =
        parts[1] ? fromOrigin(integer(parts[1])) : ir::add(array.extents[dimension], -1);
    const Expr step = frozen("step", integer(parts[2]));
    auto at = [=](const Subscripts &own) {
      return ir::simplify(ir::add(first, ir::multiply(own.front(), step)));
    };
    positions.push_back({ir::longType(), {frozen("count", countOf(first, last, step))}, at});
  }

  Value result{.type = array.type, .isPlace = array.isPlace};
  for (const Value &position : positions)
    llvm::append_range(result.extents, position.extents);
  if (result.rank() > 0)
    for (Value &position : positions)
      position = frozen(position);
  result.at = [=](const Subscripts &own) {
    Subscripts whole;
    auto next = own.begin();
    for (const Value &position : positions)
      whole.push_back(position.rank() == 0 ? position.element() : position.at({*next++}));
    return array.at(whole);
  };
  return result.rank() > 0 ? result : scalarValue(result.element(), result.isPlace);
}

Value Importer::structure(const ExpressionNode &source) {
  const Derived &derived = *source.type.derived;
  Value record = scalarValue(declareVariable(derived.name, irTypeOf(source.type)), true);
  for (auto [part, given] : llvm::zip(derived.components, source.operands))
    if (given)
      assign(component(record, *part), value(given));
  record.isPlace = false;
  return record;
}

Value Importer::list(const ExpressionNode &source) {
  if (!isPlain(source.type))
    refuse(here, "this array holds more than numbers", "set its elements one by one");
  const ir::Type type = irTypeOf(source.type);
  if (source.shape.empty())
    return concatenated(source.operands, type);
  std::vector<Expr> extents;
  for (const int64_t extent : source.shape)
    extents.push_back(ir::constant(extent));
  if (source.type.derived || source.operands.empty())
    return reshaped(concatenated(source.operands, type), extents);

  ir::Stmt &declaration = constantArrays[&source];
  if (!declaration) {
    std::vector<Expr> elements;
    for (const Expression &element : source.operands)
      elements.push_back(scalar(element));
    const ir::Type whole = ir::arrayOf(type, ir::constant(elements.size()));
    declaration = ir::declare(ir::makeVariable("table", whole, here),
                              ir::makeExpr(whole, ir::Aggregate{elements}), here);
    prologue.push_back(declaration);
  }
  auto at = [extents, table = *declaration->as<ir::Declare>()](const Subscripts &own) {
    const Expr offset = offsetOf(own, extents);
    const std::vector<Expr> &elements = table.value->as<ir::Aggregate>()->elements;
    const auto known = static_cast<uint64_t>(ir::constantValue(offset).value_or(-1));
    return known < elements.size() ? elements[known]
                                   : ir::index(ir::reference(table.variable), offset);
  };
  return {type, extents, at};
}

Value Importer::concatenated(llvm::ArrayRef<Expression> items, const ir::Type &type) {
  if (items.empty())
    return {type, {ir::constant(0)}, [=](const Subscripts &) { return frontend::zeroOf(type); }};
  if (items.size() == 1) {
    const Value item = frozen(value(items.front()));
    return reshaped(item, {frozen("count", narrowed(sizeOf(item.extents)))});
  }
  const Value front = concatenated(items.take_front(items.size() / 2), type);
  const Value back = concatenated(items.drop_front(items.size() / 2), type);
  const Expr middle = front.extents.front();
  auto at = [=, this](const Subscripts &own) {
    auto inFront = [&] { return converted(front.at(own), type); };
    auto inBack = [&] {
      return converted(back.at({ir::simplify(ir::subtract(own.front(), middle))}), type);
    };
    const Expr isInFront = ir::simplify(ir::less(own.front(), middle));
    if (const std::optional<int64_t> known = ir::constantValue(isInFront))
      return *known ? inFront() : inBack();
    auto held = [&](const Expr &expr) { return type->isRecord() ? reused(expr) : expr; };
    return out.choose(isInFront, [&] { return held(inFront()); }, [&] { return held(inBack()); });
  };
  return {type, {ir::simplify(ir::add(middle, back.extents.front()))}, at};
}

Value Importer::impliedDo(const ExpressionNode &source) {
  const ir::Type type = irTypeOf(source.type);
  const Expr first = frozen("first", integer(source.operands[0]));
  const Expr step = frozen("step", integer(source.operands[2]));
  const Expr count = frozen("count", countOf(first, integer(source.operands[1]), step));
  auto itemsAt = [=, this, &source, outer = impliedIndices](const Expr &index) {
    const llvm::SaveAndRestore indices(impliedIndices, outer);
    impliedIndices[source.name] = index;
    return concatenated(llvm::ArrayRef(source.operands).drop_front(3), type);
  };
  Expr each;
  out.collect([&] {
    each = itemsAt(ir::reference(ir::makeVariable(source.name, ir::longType()))).extents.front();
  });
  if (!isOverParameters(each))
    refuse(here, "the items of this implied DO may differ in size", "fill the array in a loop");
  auto at = [=](const Subscripts &own) {
    const Expr number = ir::divide(own.front(), each);
    return itemsAt(ir::simplify(ir::add(first, ir::multiply(number, step))))
        .at({ir::simplify(ir::remainder(own.front(), each))});
  };
  return {type, {narrowed(ir::simplify(ir::multiply(atLeastZero(count), each)))}, at};
}

Value Importer::elementwise(std::vector<Value> operands, const ir::Type &type,
                            const ElementRule &rule) {
  Value result{.type = type};
  for (const Value &operand : operands) {
    if (!operand.holder.empty())
      refuse(here, "this structure holds more than numbers, and is used whole",
             "use its components one by one");
    if (result.rank() == 0)
      result.extents = operand.extents;
  }
  if (result.rank() > 0)
    for (Value &operand : operands)
      operand = frozen(operand);
  result.at = [=, this, location = here](const Subscripts &own) {
    const llvm::SaveAndRestore position(here, location);
    std::vector<Expr> elements;
    for (const Value &operand : operands)
      elements.push_back(operand.element(own));
    return rule(elements);
  };
  return result.rank() > 0 ? result : scalarValue(result.element());
}

} // namespace hmppc::fortran
