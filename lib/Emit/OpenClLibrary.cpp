#include "OpenClLibrary.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::emit {

using namespace ir;
using Op = Primitive::Op;

namespace {

/// {0} is the name, and {1} the type.
constexpr const char *roundedProduct = R"(static {1} {0}({1} left, {1} right) {{
  // Rounded by itself, apart from any sum.
  return fma(left, right, ({1})-0.0f);
}
)";

/// {2} is the address space, {3} the word that holds the value, and {4} its compare-and-swap.
constexpr const char *atomicReplace =
    R"(// Stores `given` if `*at` has the bits of `*expected`, which gets those that were there.
static bool {0}({2}{1} *at, {1} *expected, {1} given) {{
  // A narrow value is replaced within its word, whose other bytes stay as they are.
  const size_t place = (size_t)at % sizeof({3}) / sizeof({1});
  volatile {2}{3} *word = (volatile {2}{3} *)(at - place);
  union {{
    {3} word;
    {1} values[sizeof({3}) / sizeof({1})];
  } before, after, found;
  before.word = after.word = sizeof({1}) < sizeof({3}) ? *word : 0;
  before.values[place] = *expected;
  after.values[place] = given;
  found.word = {4}(word, before.word, after.word);
  *expected = found.values[place];
  return found.word == before.word;
}
)";

/// {3} is the function that replaces.
constexpr const char *atomicSum = R"(static {1} {0}({2}{1} *at, {1} term) {{
  {1} old = 0;
  while (!{3}(at, &old, old + term)) {{
  }
  return old;
}
)";

std::string nameFor(const std::string &operation, std::string typeName, Space space) {
  llvm::replace(typeName, ' ', '_');
  return "hmpp_" + operation + (space == Space::Local ? "_local_" : "_global_") + typeName;
}

} // namespace

std::string OpenClLibrary::define(const std::string &name, const std::string &text) {
  if (defined.insert(name).second)
    definitions += "\n" + text;
  return name;
}

std::string OpenClLibrary::mathFunction(const MathCall &call) {
  llvm::StringRef name = call.name;
  if (name == "__fmul_rn" || name == "__dmul_rn") {
    const std::string type = name == "__fmul_rn" ? "float" : "double";
    const std::string own = "hmpp_rounded_product_" + type;
    return define(own, llvm::formatv(roundedProduct, own, type));
  }
  // One name serves both precisions.
  if (name != "erf" && name != "isinf")
    name.consume_back("f");
  if (name == "scalbln")
    return define("hmpp_scalbln",
                  "#define hmpp_scalbln(x, n) ldexp(x, convert_int_sat((long)(n)))\n");
  return llvm::StringSwitch<std::string>(name)
      .Cases({"j0", "j1", "jn", "y0", "y1", "yn"}, "")
      .Cases({"nearbyint", "lrint"}, "rint")
      .Case("lround", "round")
      .Case("scalbn", "ldexp")
      .Case("labs", "abs")
      .Default(name.str());
}

std::string OpenClLibrary::replacer(const Type &type, const std::string &typeName, Space space) {
  const bool isWide = type->bits == 64;
  const std::string name = nameFor("replace", typeName, space);
  return define(name, llvm::formatv(atomicReplace, name, typeName, qualifierOf(space),
                                    isWide ? "ulong" : "uint",
                                    isWide ? "atom_cmpxchg" : "atomic_cmpxchg"));
}

std::string OpenClLibrary::atomic(Op op, const Type &type, const std::string &typeName,
                                  Space space) {
  const bool isWide = type->bits == 64;
  if (isWide)
    require(op == Op::AtomicAdd || op == Op::AtomicReplace ? "cl_khr_int64_base_atomics"
                                                           : "cl_khr_int64_extended_atomics",
            "atomic updates of 64 bits");
  if (op == Op::AtomicReplace)
    return replacer(type, typeName, space);
  if (type->isFloating()) {
    const std::string name = nameFor("add", typeName, space);
    return define(name, llvm::formatv(atomicSum, name, typeName, qualifierOf(space),
                                      replacer(type, typeName, space)));
  }
  static constexpr const char *names[] = {"add", "and", "or", "xor", "min", "max"};
  return (isWide ? "atom_" : "atomic_") +
         std::string(names[static_cast<size_t>(op) - static_cast<size_t>(Op::AtomicAdd)]);
}

void OpenClLibrary::require(const std::string &extension, const std::string &lacks) {
  extensions[extension] = lacks;
}

std::string OpenClLibrary::preamble() const {
  std::string text;
  for (const auto &[extension, lacks] : extensions)
    text += llvm::formatv("\n#ifndef {0}\n#error the device has no {1}\n#endif\n"
                          "#pragma OPENCL EXTENSION {0} : enable\n",
                          extension, lacks);
  return text + definitions;
}

} // namespace hmppc::emit
