// Intrinsics that ask about an array, or put its elements in other places.

#include "Importer.h"

namespace hmppc::fortran {

size_t Importer::dimensionOf(const Value &given, size_t rank) const {
  const std::optional<int64_t> number = ir::constantValue(ir::simplify(given.element()));
  if (!number || *number < 1 || static_cast<size_t>(*number) > rank)
    refuse(here, "DIM is not a constant", "write a statement for each dimension");
  return *number - 1;
}

Value Importer::listOf(const std::vector<Expr> &elements) {
  auto at = [=](const Subscripts &own) {
    Expr chosen = elements.back();
    for (size_t number = elements.size() - 1; number-- > 0;)
      chosen = ir::select(ir::equal(own.front(), ir::constant(number)), elements[number], chosen);
    return ir::simplify(chosen);
  };
  return {elements.front()->type, {ir::constant(elements.size())}, at};
}

std::optional<Value> Importer::inquiry(const ExpressionNode &source) {
  const llvm::StringRef name = source.name;
  if (name == "present" || name == "allocated" || name == "associated") {
    const Value object = value(source.operands.front());
    const bool hasTarget = source.operands.size() > 1 && source.operands[1];
    if (hasTarget || (name != "present" && !object.presence))
      refuse(here, "'" + name + "' asks about memory that the device does not have",
             "pass the answer as an argument");
    return scalarValue(object.presence ? ir::simplify(frontend::truthOf(object.presence()))
                                       : ir::constant(1));
  }
  if (!llvm::is_contained({"size", "shape", "lbound", "ubound", "%origin"}, name))
    return std::nullopt;

  const Value array = value(source.operands.front());
  const ir::Type type = irTypeOf(source.type);
  auto along = [&](size_t dimension) {
    const Expr &extent = array.extents[dimension];
    const Expr origin = array.origin(dimension);
    if (name == "%origin" || (name == "lbound" && !extent))
      return ir::convertExactly(origin, type);
    // The host counts no fewer than none.
    const bool isFromHost = llvm::any_of(parameters, [&](const Parameter &parameter) {
      return parameter.source == Parameter::Source::Extent &&
             parameter.variable == ir::referencedVariable(extent);
    });
    Expr answer = isFromHost ? extent : atLeastZero(extent);
    const Expr isEmpty = ir::lessEqual(extent, ir::constant(0));
    const bool isPlain = ir::constantValue(origin) == 1;
    if (name == "lbound")
      answer = isPlain ? origin : ir::select(isEmpty, ir::constant(1, origin->type), origin);
    if (name == "ubound" && !isPlain) {
      const Expr last = ir::add(ir::add(origin, extent), -1);
      answer = ir::select(isEmpty, ir::constant(0, last->type), last);
    }
    return ir::convertExactly(ir::simplify(answer), type);
  };
  if (name != "shape" && source.operands.size() > 1 && source.operands[1])
    return scalarValue(along(dimensionOf(value(source.operands[1]), array.rank())));
  if (name == "size")
    return scalarValue(ir::convertExactly(sizeOf(array.extents), type));
  std::vector<Expr> answers;
  for (size_t dimension = 0; dimension < array.rank(); ++dimension)
    answers.push_back(along(dimension));
  if (answers.empty())
    refuse(here, "this asks for the shape of a scalar", "leave it out");
  return listOf(answers);
}

Value Importer::shifted(const ExpressionNode &source, const Arguments &arguments) {
  const bool isCircular = source.name == "cshift";
  const Value array = *arguments[0];
  const std::optional<Value> &given = arguments[isCircular ? 2 : 3];
  const size_t dimension = given ? dimensionOf(*given, array.rank()) : 0;
  const Value shift = frozen(*arguments[1]);
  const Value boundary = frozen(
      !isCircular && arguments[2] ? *arguments[2] : scalarValue(frontend::zeroOf(array.type)));
  auto at = [=, this](Subscripts own) {
    Subscripts others = own;
    others.erase(others.begin() + dimension);
    const Expr &extent = array.extents[dimension];
    const Expr moved = ir::simplify(ir::add(own[dimension], narrowed(shift.element(others))));
    own[dimension] = isCircular ? ir::binary(ir::BinaryOp::Modulo, moved, extent) : moved;
    if (isCircular)
      return array.at(own);
    auto held = [&](const Expr &expr) {
      return array.type->isRecord() ? declareVariable("value", array.type, expr)
                                    : converted(expr, array.type);
    };
    return out.choose(
        ir::allOf({ir::lessEqual(ir::constant(0), moved), ir::less(moved, extent)}),
        [&] { return held(array.at(own)); }, [&] { return held(boundary.element(others)); });
  };
  return {array.type, array.extents, at};
}

Value Importer::packed(const Value &array, const Value &mask) {
  Value kept = declareArray("packed", array.type, {frozen("size", sizeOf(array.extents))});
  const Expr count = declareVariable("count", ir::longType(), ir::constant(0));
  forEachElement(array.extents, [&](const Subscripts &own) {
    emitIf(mask.element(own), [&] {
      store(kept.at({count}), array.at(own));
      store(count, ir::add(count, 1));
    });
  });
  return {array.type, {frozen("count", count)}, kept.at};
}

std::optional<Value> Importer::rearrangement(const ExpressionNode &source,
                                             const Arguments &arguments) {
  const std::string &name = source.name;
  const Value array = *arguments.front();
  if (name == "cshift" || name == "eoshift")
    return shifted(source, arguments);
  if (name == "pack" && !arguments[2])
    return packed(array, frozen(*arguments[1]));
  if (name == "transpose")
    return Value{array.type, {array.extents[1], array.extents[0]}, [=](const Subscripts &own) {
                   return array.at({own[1], own[0]});
                 }};
  if (name == "spread") {
    const size_t dimension = dimensionOf(*arguments[1], array.rank() + 1);
    Value result{array.type, array.extents, [=, copied = frozen(array)](Subscripts own) {
                   own.erase(own.begin() + dimension);
                   return copied.at(own);
                 }};
    result.extents.insert(result.extents.begin() + dimension,
                          frozen("copies", narrowed(arguments[2]->element())));
    return result;
  }
  if (name != "reshape" || arguments[2] || arguments[3])
    return std::nullopt;
  const Value &shape = *arguments[1];
  std::vector<Expr> extents;
  for (int64_t number = 0; number < ir::constantValue(shape.extents.front()); ++number)
    extents.push_back(frozen("extent", narrowed(ir::simplify(shape.at({ir::constant(number)})))));
  if (extents.empty())
    return std::nullopt;
  Value result = reshaped(array, extents);
  result.isPlace = false;
  result.whole = nullptr;
  return result;
}

} // namespace hmppc::fortran
