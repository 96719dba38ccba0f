// Complex numbers, by Fortran's rules: no product or quotient looks for infinities.

#include "Importer.h"

namespace hmppc::fortran {

using ir::BinaryOp;

Expr complexOf(const Expr &real, const Expr &imaginary) {
  return ir::makeExpr(ir::complexType(real->type->bits), ir::Aggregate{{real, imaginary}});
}

ComplexParts Importer::partsOf(const Expr &number, bool areReused) {
  auto held = [&](const Expr &part) { return areReused ? reused(part) : part; };
  if (!number->type->isComplex())
    return {held(number), ir::constant(0, number->type)};
  if (const auto *parts = number->as<ir::Aggregate>()) {
    const Expr zero = ir::constant(0, number->type->record->fields.front().type);
    const Expr real = parts->elements.empty() ? zero : held(parts->elements[0]);
    return {real, parts->elements.empty() ? zero : held(parts->elements[1])};
  }
  const Expr place = reused(number);
  return {frontend::memberOf(place, 0, here), frontend::memberOf(place, 1, here)};
}

Expr Importer::complexArithmetic(BinaryOp op, const Expr &left, const Expr &right) {
  const bool isLong = op == BinaryOp::Multiply || op == BinaryOp::Divide;
  const auto [a, b] = partsOf(left, isLong);
  const auto [c, d] = partsOf(right, isLong);
  using ir::add, ir::divide, ir::multiply, ir::subtract;
  if (op == BinaryOp::Add || op == BinaryOp::Subtract)
    return complexOf(ir::binary(op, a, c, here), ir::binary(op, b, d, here));
  if (op == BinaryOp::Multiply)
    return complexOf(subtract(multiply(a, c), multiply(b, d)), add(multiply(a, d), multiply(b, c)));
  if (op != BinaryOp::Divide) {
    const Expr areEqual = ir::allOf({ir::equal(a, c), ir::equal(b, d)});
    return op == BinaryOp::Equal ? areEqual : ir::logicalNot(areEqual);
  }
  // Smith's method, which keeps the range.
  const Expr isSteep = reused(ir::less(math("fabs", {c}), math("fabs", {d})));
  const Expr ratio = reused(ir::select(isSteep, divide(c, d), divide(d, c)));
  const Expr scale =
      reused(ir::select(isSteep, add(multiply(c, ratio), d), add(multiply(d, ratio), c)));
  const Expr real = ir::select(isSteep, add(multiply(a, ratio), b), add(multiply(b, ratio), a));
  const Expr imaginary =
      ir::select(isSteep, subtract(multiply(b, ratio), a), subtract(b, multiply(a, ratio)));
  return complexOf(divide(real, scale), divide(imaginary, scale));
}

Expr Importer::complexFunction(const std::string &name, const Expr &number) {
  using frontend::negated, ir::multiply;
  const auto [x, y] = partsOf(number, true);
  auto of = [](llvm::StringRef function, const Expr &part) { return math(function, {part}); };
  if (name == "aimag")
    return y;
  if (name == "negate" || name == "conjg")
    return complexOf(name == "negate" ? negated(x) : x, negated(y));
  if (name == "abs")
    return math("hypot", {x, y});
  if (name == "exp") {
    const Expr size = reused(of("exp", x));
    return complexOf(multiply(size, of("cos", y)), multiply(size, of("sin", y)));
  }
  if (name == "log")
    return complexOf(of("log", math("hypot", {x, y})), math("atan2", {y, x}));
  if (name == "sin")
    return complexOf(multiply(of("sin", x), of("cosh", y)), multiply(of("cos", x), of("sinh", y)));
  if (name == "cos")
    return complexOf(multiply(of("cos", x), of("cosh", y)),
                     negated(multiply(of("sin", x), of("sinh", y))));
  if (name != "sqrt")
    return nullptr;
  const Expr half = realConstant(0.5, x->type);
  const Expr larger = reused(
      of("sqrt", ir::add(multiply(half, of("fabs", x)), multiply(half, math("hypot", {x, y})))));
  const Expr smaller = reused(ir::select(
      frontend::truthOf(larger), ir::divide(multiply(half, of("fabs", y)), larger), larger));
  const Expr isLeft = ir::less(x, ir::constant(0));
  return complexOf(ir::select(isLeft, smaller, larger),
                   math("copysign", {ir::select(isLeft, larger, smaller), y}));
}

/// Part by part, so that a sum is two sums of reals.
void Importer::storeComplex(const Expr &place, const Expr &number) {
  auto [real, imaginary] = partsOf(number);
  const ir::Variable target = aliases.objectOf(place);
  const auto *sum = imaginary->as<ir::Binary>();
  const Expr ownImaginary = frontend::memberOf(place, 1, place->location);
  const Expr &rest = sum && ir::sameExpr(sum->left, ownImaginary) ? sum->right : imaginary;
  if (ir::mentions(rest, target))
    imaginary = declareVariable("imaginary", imaginary->type, imaginary);
  out.emit(ir::assign(frontend::memberOf(place, 0, place->location), real, here));
  out.emit(ir::assign(ownImaginary, imaginary, here));
}

} // namespace hmppc::fortran
