#include "hmppc/Frontend/ImportMath.h"

#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <limits>

namespace hmppc::frontend {

using namespace ir;

namespace {

/// The result and then the parameters: `r` is the real type, `i` is `int` and `l` is `long`.
llvm::StringRef signatureOf(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases({"sin", "cos", "tan", "asin", "acos", "atan"}, "rr")
      .Cases({"sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}, "rr")
      .Cases({"exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "logb"}, "rr")
      .Cases({"sqrt", "cbrt", "fabs", "erf", "erfc", "tgamma", "lgamma"}, "rr")
      .Cases({"floor", "ceil", "trunc", "round", "rint", "nearbyint"}, "rr")
      .Cases({"j0", "j1", "y0", "y1"}, "rr")
      .Cases({"pow", "atan2", "hypot", "fmod", "remainder"}, "rrr")
      .Cases({"fmin", "fmax", "fdim", "copysign", "nextafter"}, "rrr")
      .Case("fma", "rrrr")
      .Cases({"ldexp", "scalbn"}, "rri")
      .Cases({"lround", "llround", "lrint", "llrint"}, "lr")
      .Case("scalbln", "rrl")
      .Cases({"jn", "yn"}, "rir")
      .Case("ilogb", "ir")
      .Default("");
}

struct LibraryFunction {
  llvm::StringRef signature;
  unsigned realBits = 64;
};

LibraryFunction libraryFunction(llvm::StringRef name) {
  if (name == "abs")
    return {"ii"};
  if (name == "labs" || name == "llabs")
    return {"ll"};
  if (signatureOf(name).empty() && name.ends_with("f"))
    return {signatureOf(name.drop_back()), 32};
  return {signatureOf(name)};
}

/// The number of arguments of a macro that takes any real type; 0 for other names.
unsigned genericArity(llvm::StringRef name) {
  return llvm::StringSwitch<unsigned>(name)
      .Cases({"isnan", "isinf", "isinf_sign", "isfinite", "isnormal", "signbit"}, 1)
      .Cases({"isgreater", "isgreaterequal", "isless", "islessequal"}, 2)
      .Cases({"islessgreater", "isunordered"}, 2)
      .Case("fpclassify", 6)
      .Default(0);
}

Expr test(const std::string &name, const Expr &real) {
  return makeExpr(intType(), MathCall{name, {real}}, real->location);
}

Expr isAtLeastNormal(const Expr &real) {
  const bool isFloat = real->type->bits == 32;
  const double least =
      isFloat ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  return binary(BinaryOp::GreaterEqual,
                mathCall(isFloat ? "fabsf" : "fabs", {real}, real->location),
                makeExpr(real->type, FloatingConstant{least}));
}

Expr genericCall(llvm::StringRef name, const std::vector<Expr> &arguments) {
  const Expr &first = arguments.front();
  const Expr last = arguments.back()->type->isFloating()
                        ? arguments.back()
                        : convert(arguments.back(), floatingType(64));
  // The C library's `isinf` tells the sign, and C++'s does not.
  if (name == "isinf_sign" || name == "isinf")
    return select(test("isinf", last), select(less(last, constant(0)), constant(-1), constant(1)),
                  constant(0));
  if (name == "isnormal")
    return binary(BinaryOp::And, test("isfinite", last), isAtLeastNormal(last));
  if (name == "fpclassify") {
    const Expr tiny = select(equal(last, constant(0)), arguments[4], arguments[3]);
    const Expr finite = select(isAtLeastNormal(last), arguments[2], tiny);
    return select(test("isnan", last), first, select(test("isinf", last), arguments[1], finite));
  }
  if (arguments.size() == 1)
    return test(name.str(), last);
  if (name == "isunordered")
    return binary(BinaryOp::Or, test("isnan", first), test("isnan", last));
  if (name == "islessgreater")
    return binary(BinaryOp::Or, less(first, last), less(last, first));
  const BinaryOp op = llvm::StringSwitch<BinaryOp>(name)
                          .Case("isgreater", BinaryOp::Greater)
                          .Case("isgreaterequal", BinaryOp::GreaterEqual)
                          .Case("isless", BinaryOp::Less)
                          .Default(BinaryOp::LessEqual);
  return binary(op, first, last);
}

llvm::StringRef withoutPrefix(llvm::StringRef name) {
  name.consume_front("__builtin_");
  // Old names, and those that the C library's macros expand to.
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases({"isnanf", "__isnan", "__isnanf"}, "isnan")
      .Cases({"isinff", "__isinf", "__isinff"}, "isinf")
      .Cases({"finite", "finitef", "__finite", "__finitef"}, "isfinite")
      .Cases({"signbitf", "__signbit", "__signbitf"}, "signbit")
      .Case("drem", "remainder")
      .Case("imaxabs", "labs")
      .Default(name);
}

} // namespace

bool isMathFunction(llvm::StringRef name) {
  return genericArity(withoutPrefix(name)) > 0 ||
         !libraryFunction(withoutPrefix(name)).signature.empty();
}

Expr mathCall(llvm::StringRef spelling, const std::vector<Expr> &arguments,
              const Location &location) {
  auto isNumber = [](const Expr &value) {
    return !value->type->isPointer() && !value->type->isRecord();
  };
  if (arguments.empty() || !llvm::all_of(arguments, isNumber))
    return nullptr;
  std::string name = withoutPrefix(spelling).str();
  if (const unsigned arity = genericArity(name))
    return arguments.size() == arity ? genericCall(name, arguments) : nullptr;

  const LibraryFunction function = libraryFunction(name);
  if (function.signature.size() != arguments.size() + 1)
    return nullptr;
  auto typeOf = [&](char letter) {
    return letter == 'r' ? floatingType(function.realBits) : letter == 'i' ? intType() : longType();
  };
  // `long` and `long long` are one type in the IR.
  MathCall call{name.starts_with("ll") ? name.substr(1) : name, {}};
  for (size_t position = 0; position < arguments.size(); ++position)
    call.arguments.push_back(
        convert(arguments[position], typeOf(function.signature[position + 1])));
  return makeExpr(typeOf(function.signature.front()), std::move(call), location);
}

} // namespace hmppc::frontend
