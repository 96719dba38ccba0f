// Operators and elemental intrinsics.

#include "Importer.h"
#include "hmppc/Frontend/ImportMath.h"

#include <llvm/ADT/StringSwitch.h>

namespace hmppc::fortran {
namespace {

using ir::BinaryOp;

/// Beyond it, a power is a loop.
constexpr int64_t largestUnrolledExponent = 1024;

std::optional<BinaryOp> operatorNamed(llvm::StringRef name) {
  using enum BinaryOp;
  return llvm::StringSwitch<std::optional<BinaryOp>>(name)
      .Case("+", Add)
      .Case("-", Subtract)
      .Cases({"*", "dprod"}, Multiply)
      .Case("/", Divide)
      .Case("<", Less)
      .Case("<=", LessEqual)
      .Case(">", Greater)
      .Case(">=", GreaterEqual)
      .Cases({"==", ".eqv."}, Equal)
      .Cases({"/=", ".neqv."}, NotEqual)
      .Case(".and.", And)
      .Case(".or.", Or)
      .Cases({"iand", "and"}, BitAnd)
      .Cases({"ior", "or"}, BitOr)
      .Cases({"ieor", "xor"}, BitXor)
      .Default(std::nullopt);
}

/// The name in C's library, of a function whose arguments are all real.
llvm::StringRef libraryNameOf(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases({"sqrt", "exp", "log", "log10", "erf", "erfc", "hypot"}, name)
      .Cases({"sin", "cos", "tan", "asin", "acos", "atan", "atan2"}, name)
      .Cases({"sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}, name)
      .Case("gamma", "tgamma")
      .Case("log_gamma", "lgamma")
      .Case("bessel_j0", "j0")
      .Case("bessel_j1", "j1")
      .Case("bessel_y0", "y0")
      .Case("bessel_y1", "y1")
      .Default("");
}

/// The function that rounds the argument, which is then converted.
llvm::StringRef roundingOf(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Case("aint", "trunc")
      .Cases({"anint", "nint", "idnint"}, "round")
      .Case("floor", "floor")
      .Case("ceiling", "ceil")
      .Default("");
}

/// Before the first that a dummy which is absent may stand for.
size_t requiredArgumentsOf(llvm::StringRef name) {
  return llvm::StringSwitch<size_t>(name)
      .Case("cmplx", 1)
      .Cases({"merge", "spread", "ibits"}, 3)
      .Default(2);
}

Expr magnitudeOf(const Expr &number) {
  if (number->type->isFloating())
    return math("fabs", {number});
  const bool isLong = number->type->bits == 64;
  return frontend::mathCall(isLong ? "labs" : "abs",
                            {isLong ? number : ir::convert(number, ir::intType())},
                            number->location);
}

Expr isNegative(const Expr &number) {
  return ir::less(number, ir::constant(0));
}

} // namespace

Expr math(llvm::StringRef name, const std::vector<Expr> &arguments) {
  const Expr &first = arguments.front();
  return frontend::mathCall((name + (first->type->bits == 32 ? "f" : "")).str(), arguments,
                            first->location);
}

Importer::Arguments Importer::argumentsOf(const ExpressionNode &source) {
  Arguments arguments;
  for (const Expression &operand : source.operands)
    arguments.push_back(operand ? std::optional(value(operand)) : std::nullopt);
  return arguments;
}

Value Importer::intrinsic(const ExpressionNode &source) {
  if (std::optional<Value> answer = inquiry(source))
    return *answer;
  Arguments arguments = argumentsOf(source);
  if (!isPlain(source.type) || arguments.empty() || !arguments.front())
    refuse(here, "the intrinsic '" + source.name + "' has no device form", "call it on the host");
  for (size_t position = requiredArgumentsOf(source.name); position < arguments.size();
       ++position) {
    const Expression &operand = source.operands[position];
    if (!operand || !operand->entity || !operand->entity->isOptional ||
        !arguments[position]->presence)
      continue;
    if (ir::constantValue(arguments[position]->presence()) != 0)
      refuse(here, "'" + source.name + "' is given an argument that may be absent",
             "test it with PRESENT, and copy it");
    arguments[position].reset();
  }
  // Each optional argument then has a place.
  arguments.resize(std::max<size_t>(arguments.size(), 6));
  if (std::optional<Value> result = reduction(source, arguments))
    return *result;
  if (std::optional<Value> result = rearrangement(source, arguments))
    return *result;

  const ir::Type type = irTypeOf(source.type);
  const std::string &name = source.name;
  std::vector<Value> operands;
  for (const std::optional<Value> &argument : arguments)
    if (argument)
      operands.push_back(*argument);
  if (name == "cmplx" && !arguments[1])
    operands.resize(1);
  if (name == "%re" || name == "%im") {
    const Value &number = operands.front();
    auto at = [=](const Subscripts &own) {
      return frontend::memberOf(number.at(own), name == "%im");
    };
    return {type, number.extents, at, {}, number.isPlace};
  }
  return elementwise(operands, type, [=, this](const std::vector<Expr> &elements) {
    Expr result = operation(name, elements, type);
    if (!result)
      result = elements.front()->type->isComplex() ? complexFunction(name, elements.front())
                                                   : numericFunction(name, elements, type);
    if (!result && elements.front()->type->isInteger())
      result = bitFunction(name, elements);
    if (!result)
      refuse(here, "the intrinsic '" + name + "' has no device form for these arguments",
             "write it out, or call it on the host");
    // A truth stays an `int` until it is stored.
    return source.type.kind == Type::Kind::Logical ? result : converted(result, type);
  });
}

Expr Importer::converted(const Expr &expr, const ir::Type &type) {
  if (ir::sameType(expr->type, type))
    return expr;
  if (type->isComplex()) {
    const ir::Type &part = type->record->fields.front().type;
    const auto [real, imaginary] = partsOf(expr);
    return complexOf(ir::convert(real, part), ir::convert(imaginary, part));
  }
  if (expr->type->isComplex())
    return ir::convert(partsOf(expr).real, type);
  if (type->isRecord() || expr->type->isRecord())
    refuse(here, "a structure is taken for one of another type",
           "declare its type once, in a module");
  return ir::convert(expr, type);
}

Expr Importer::arithmetic(BinaryOp op, const Expr &left, const Expr &right) {
  if (left->type->isComplex() || right->type->isComplex())
    return complexArithmetic(op, left, right);
  return ir::binary(op, left, right, here);
}

/// By squaring, in the order of GCC's library.
Expr Importer::power(const Expr &base, const Expr &exponent) {
  const ir::Type &type = base->type;
  if (type->isFloating() && exponent->type->isFloating())
    return math("pow", {base, ir::convert(exponent, type)});
  if (!exponent->type->isInteger())
    return complexFunction("exp",
                           arithmetic(BinaryOp::Multiply, exponent, complexFunction("log", base)));
  const Expr one = converted(ir::constant(1), type);
  auto times = [&](const Expr &left, const Expr &right) {
    return converted(arithmetic(BinaryOp::Multiply, left, right), type);
  };
  const std::optional<int64_t> known = ir::constantValue(ir::simplify(exponent));
  if (known && std::abs(*known) <= largestUnrolledExponent && (*known >= 0 || !type->isInteger())) {
    Expr result;
    Expr square = base;
    for (int64_t rest = std::abs(*known); rest > 0; rest /= 2) {
      square = rest > 1 ? reused(square) : square;
      if (rest % 2 == 1)
        result = result ? times(result, square) : square;
      if (rest > 1)
        square = times(square, square);
    }
    return !result ? one : *known < 0 ? arithmetic(BinaryOp::Divide, one, result) : result;
  }

  const Expr count = reused(exponent);
  const Expr square = declareVariable("square", type, base);
  const Expr result = declareVariable("power", type, one);
  const Expr rest = declareVariable("rest", ir::longType(), magnitudeOf(count));
  if (type->isInteger())
    emitIf(ir::allOf({isNegative(count), ir::less(ir::constant(1), magnitudeOf(square))}),
           [&] { store(square, ir::constant(0)); });
  const ir::Block round = out.collect([&] {
    emitIf(ir::remainder(rest, 2), [&] { store(result, times(result, square)); });
    store(rest, ir::divide(rest, 2));
    emitIf(rest, [&] { store(square, times(square, square)); });
  });
  out.emit(ir::makeStmt(ir::While{ir::less(ir::constant(0), rest), round}, here));
  if (!type->isInteger())
    emitIf(isNegative(count), [&] { store(result, arithmetic(BinaryOp::Divide, one, result)); });
  return result;
}

Expr Importer::operation(const std::string &name, const std::vector<Expr> &operands,
                         const ir::Type &type) {
  const Expr &first = operands.front();
  if (const std::optional<BinaryOp> op = operatorNamed(name))
    return arithmetic(*op, name == "dprod" ? converted(first, type) : first, operands[1]);
  if (name == "**")
    return power(converted(first, type), operands[1]);
  if (name == ".not.")
    return ir::logicalNot(first);
  if (name == "cmplx" && operands.size() > 1) {
    const ir::Type &part = type->record->fields.front().type;
    return complexOf(converted(first, part), converted(operands[1], part));
  }
  if (name == "merge" && type->isRecord())
    return ir::select(operands[2], reused(first), reused(operands[1]));
  if (name == "merge")
    return ir::select(operands[2], converted(first, type), converted(operands[1], type));
  const bool converts = llvm::is_contained(
      {"()", "convert", "int", "real", "dble", "logical", "cmplx"}, llvm::StringRef(name));
  return converts ? first : nullptr;
}

Expr Importer::numericFunction(const std::string &name, const std::vector<Expr> &operands,
                               const ir::Type &type) {
  const Expr &first = operands.front();
  const bool isReal = first->type->isFloating();
  if (name == "atan" && operands.size() == 2)
    return math("atan2", operands);
  if (!libraryNameOf(name).empty())
    return math(libraryNameOf(name), operands);
  if (!roundingOf(name).empty())
    return math(roundingOf(name), {first});
  if (name == "negate")
    return frontend::negated(first->type->bits < 32 ? ir::convert(first, ir::intType()) : first);
  if (name == "abs")
    return magnitudeOf(first);
  if (name == "isnan" || name == "__builtin_ieee_is_nan")
    return frontend::truthOf(frontend::mathCall("isnan", {first}, here));
  if (name == "scale")
    return math("ldexp", {first, ir::convert(operands[1], ir::intType())});
  if (name == "max" || name == "min") {
    Expr result = converted(first, type);
    for (const Expr &next : llvm::drop_begin(operands))
      result = type->isFloating()
                   ? math("f" + name, {result, converted(next, type)})
                   : ir::binary(name == "max" ? BinaryOp::Max : BinaryOp::Min, result, next, here);
    return result;
  }
  if (operands.size() != 2)
    return nullptr;
  const Expr second = converted(operands[1], type);
  if (name == "dim")
    return isReal ? math("fdim", {first, second})
                  : ir::maximum(ir::subtract(first, second), ir::constant(0));
  if (name == "sign" && isReal)
    return math("copysign", {first, second});
  if (name == "sign") {
    const Expr size = reused(magnitudeOf(first));
    return ir::select(isNegative(second), frontend::negated(size), size);
  }
  if (name != "mod" && name != "modulo")
    return nullptr;
  if (name == "modulo" && ir::constantValue(ir::simplify(second)).value_or(0) > 0)
    return ir::binary(BinaryOp::Modulo, first, ir::simplify(second), here);
  const Expr divisor = name == "mod" ? second : reused(second);
  const Expr remainder =
      isReal ? math("fmod", {converted(first, type), divisor}) : ir::remainder(first, divisor);
  if (name == "mod")
    return remainder;
  const Expr rest = reused(remainder);
  const Expr signsDiffer = ir::binary(BinaryOp::NotEqual, isNegative(rest), isNegative(divisor));
  const Expr result =
      ir::select(ir::allOf({frontend::truthOf(rest), signsDiffer}), ir::add(rest, divisor), rest);
  return isReal ? math("copysign", {result, divisor}) : result;
}

Expr Importer::bitFunction(const std::string &name, const std::vector<Expr> &operands) {
  const ir::Type &type = operands.front()->type;
  const ir::Type wide = ir::integerType(std::max(type->bits, 32U), false);
  const Expr bits =
      ir::convert(ir::convert(operands.front(), ir::integerType(type->bits, false)), wide);
  if (name == "not")
    return ir::makeExpr(wide, ir::Unary{ir::UnaryOp::BitNot, bits}, here);
  if (operands.size() < 2)
    return nullptr;
  const Expr count = reused(ir::simplify(narrowed(operands[1])));
  // Fortran allows a shift by the whole width, and C does not.
  auto shifted = [&](BinaryOp op, const Expr &number, const Expr &by) {
    return ir::simplify(ir::select(ir::less(by, ir::constant(type->bits)),
                                   ir::binary(op, number, by, here), ir::constant(0, wide)));
  };
  const Expr bit = ir::binary(BinaryOp::ShiftLeft, ir::constant(1, wide), count);
  if (name == "shiftl" || name == "lshift")
    return shifted(BinaryOp::ShiftLeft, bits, count);
  if (name == "shiftr")
    return shifted(BinaryOp::ShiftRight, bits, count);
  if (name == "shifta" || name == "rshift")
    return ir::binary(BinaryOp::ShiftRight, operands.front(),
                      ir::simplify(ir::minimum(count, ir::constant(type->bits - 1))));
  if (name == "ishft")
    return ir::simplify(ir::select(isNegative(count),
                                   shifted(BinaryOp::ShiftRight, bits, frontend::negated(count)),
                                   shifted(BinaryOp::ShiftLeft, bits, count)));
  if (name == "btest")
    return frontend::truthOf(ir::binary(BinaryOp::BitAnd, bits, bit));
  if (name == "ibset")
    return ir::binary(BinaryOp::BitOr, bits, bit);
  if (name == "ibclr")
    return ir::binary(BinaryOp::BitAnd, bits,
                      ir::makeExpr(wide, ir::Unary{ir::UnaryOp::BitNot, bit}));
  if (name != "ibits")
    return nullptr;
  const Expr mask =
      ir::subtract(shifted(BinaryOp::ShiftLeft, ir::constant(1, wide), narrowed(operands[2])),
                   ir::constant(1, wide));
  return ir::binary(BinaryOp::BitAnd, shifted(BinaryOp::ShiftRight, bits, count), mask);
}

} // namespace hmppc::fortran
