#include "Importer.h"
#include "hmppc/Frontend/ImportMath.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

// The functions of C's library and of its compilers that become other code.
namespace hmppc::frontend {

using namespace ir;

namespace {

constexpr llvm::StringLiteral memoryFunctions[] = {"memcpy", "memmove", "memset", "bzero"};
constexpr llvm::StringLiteral pointerMath[] = {"frexp", "modf", "sincos"};
constexpr llvm::StringLiteral partFunctions[] = {"creal", "cimag", "conj", "cabs", "carg"};

/// These three lists name functions of DeviceLibrary.c.
constexpr llvm::StringLiteral complexFunctions[] = {
    "cacos", "cacosh", "casin", "casinh", "catan", "catanh", "ccos", "ccosh", "cexp",
    "clog",  "cpow",   "cproj", "csin",   "csinh", "csqrt",  "ctan", "ctanh"};
constexpr llvm::StringLiteral bitFunctions[] = {"clz", "ctz", "ffs", "parity", "popcount"};
constexpr llvm::StringLiteral otherFunctions[] = {"bswap16", "bswap32", "bswap64", "memcmp", "powi",
                                                  "powif",   "strcmp",  "strlen",  "strncmp"};

/// The name in `list` that `name` is, or is the `float` version of; else empty.
llvm::StringRef stemIn(llvm::ArrayRef<llvm::StringLiteral> list, llvm::StringRef name) {
  if (!llvm::is_contained(list, name))
    name.consume_back("f");
  return llvm::is_contained(list, name) ? name : "";
}

/// What DeviceLibrary.c calls the function; empty if it has none.
llvm::StringRef libraryNameOf(llvm::StringRef name) {
  if (llvm::is_contained(bitFunctions, name.rtrim('l')))
    return name.ends_with("ll") ? name.drop_back() : name;
  return llvm::is_contained(otherFunctions, name) ? name : stemIn(complexFunctions, name);
}

} // namespace

bool isBuiltinFunction(llvm::StringRef name) {
  name.consume_front("__builtin_");
  return name == "complex" || llvm::is_contained(memoryFunctions, name) ||
         !stemIn(pointerMath, name).empty() || !stemIn(partFunctions, name).empty() ||
         !libraryNameOf(name).empty();
}

Expr FunctionImporter::builtinCall(llvm::StringRef name, std::vector<Expr> arguments,
                                   const Location &location) {
  name.consume_front("__builtin_");
  if (arguments.empty())
    return nullptr;
  if (name == "complex")
    return complexOf(arguments.front(), arguments.back());
  if (name == "bzero")
    return memoryCall("memset", {arguments.front(), constant(0), arguments.back()}, location);
  if (llvm::is_contained(memoryFunctions, name))
    return memoryCall(name, arguments, location);
  if (const llvm::StringRef stem = stemIn(pointerMath, name); !stem.empty())
    return pointerMathCall(stem, name.substr(stem.size()), arguments, location);
  if (const llvm::StringRef stem = stemIn(partFunctions, name); !stem.empty()) {
    const std::string suffix = name.substr(stem.size()).str();
    const auto [real, imaginary] = partsOf(arguments.front());
    if (stem == "cabs")
      return mathCall("hypot" + suffix, {real, imaginary}, location);
    if (stem == "carg")
      return mathCall("atan2" + suffix, {imaginary, real}, location);
    return stem == "conj"    ? complexOf(real, negated(imaginary))
           : stem == "creal" ? real
                             : imaginary;
  }

  const std::shared_ptr<const Function> callee =
      shared.libraryFunction(libraryNameOf(name), location);
  if (arguments.size() != callee->parameters.size())
    return nullptr;
  for (auto [formal, argument] : llvm::zip_equal(callee->parameters, arguments)) {
    if (formal.variable->type->isPointer() != argument->type->isPointer())
      return nullptr;
    argument = converted(argument, formal.variable->type);
  }
  return performed(makeExpr(callee->result, Call{callee, arguments}, location), true);
}

Expr FunctionImporter::pointerMathCall(llvm::StringRef stem, llvm::StringRef suffix,
                                       const std::vector<Expr> &arguments,
                                       const Location &location) {
  const bool givesTwo = stem == "sincos";
  auto isOutput = [](const Expr &given) {
    return given->type->isPointer() && !given->type->element->isVoid();
  };
  if (arguments.size() != (givesTwo ? 3 : 2) || !arguments.front()->type->isFloating() ||
      !llvm::all_of(llvm::drop_begin(arguments), isOutput))
    return nullptr;
  auto math = [&](llvm::StringRef name, const std::vector<Expr> &values) {
    return mathCall((name + suffix).str(), values, location);
  };
  auto output = [&](size_t position, const Expr &stored) {
    out.store(index(arguments[position], constant(0), location), stored, location);
  };
  const Expr x = out.hold("x", arguments.front());
  if (givesTwo) {
    output(1, math("sin", {x}));
    output(2, math("cos", {x}));
    return x;
  }
  if (stem == "modf") {
    const Expr whole = out.hold("whole", math("trunc", {x}));
    output(1, whole);
    const Expr rest = select(equal(x, whole), constant(0, x->type), subtract(x, whole));
    return math("copysign", {rest, x});
  }
  const Expr isOrdinary = allOf({truthOf(x), mathCall("isfinite", {x}, location)});
  const Expr exponent =
      out.hold("exponent", select(isOrdinary, add(math("ilogb", {x}), 1), constant(0)));
  output(1, exponent);
  return math("scalbn", {x, negated(exponent)});
}

} // namespace hmppc::frontend
