#include "SourcePrinter.h"

namespace hmppc::emit {

using namespace ir;

namespace {

class CudaPrinter : public SourcePrinter {
public:
  explicit CudaPrinter(const Unit &unit)
      : SourcePrinter(unit, "bool", "__restrict__", "static __device__ ") {}

  std::string source() {
    const std::vector<NamedKernel> kernels = kernelsOf(unit);
    for (const NamedKernel &kernel : kernels) {
      reserveGlobalName(kernel.name);
      reserveMathNames(*kernel.function);
    }
    for (const NamedKernel &kernel : kernels)
      printHelpers(kernel.function->body);
    out.line("extern \"C\" {");
    out.blankLine();
    for (const NamedKernel &kernel : kernels)
      printKernel(*kernel.function, kernel.name);
    out.line("} // extern \"C\"");
    out.line("} // namespace " + unit.symbol);
    const std::string code = out.take();
    return banner(unit, "The kernels") + "\nnamespace " + unit.symbol + " {\n\n" + supportCode() +
           code;
  }

private:
  void printKernel(const Function &kernel, const std::string &name) {
    const auto [x, y, z] = *kernel.blockShape;
    printSourceLine(kernel.location);
    printFunction(kernel, "__global__ ",
                  "__launch_bounds__(" + std::to_string(x * y * z) + ")" + newLine + name);
    out.blankLine();
  }

  /// One overloaded name serves all types.
  std::string operationName(const std::string &operation, const Type &) override {
    std::string &name = operationNames[operation];
    if (name.empty())
      name = claimGlobalName(operation);
    return name;
  }

  void printDeclare(const Declare &declare) override {
    if (declare.storage != Storage::Shared)
      return SourcePrinter::printDeclare(declare);
    const std::string name = introduce(declare.variable);
    out.line("__shared__ __align__(16) " + declarator(declare.variable->type, name) + ";");
  }

  void printFor(const For &loop, const Location &) override {
    printLoop(loop, loop.mode == LoopMode::Unrolled ? "unroll" : "");
  }

  void printExtension(const Stmt &stmt) override {
    if (stmt->is<Barrier>())
      out.line("__syncthreads();");
    else
      SourcePrinter::printExtension(stmt);
  }

  std::map<std::string, std::string> operationNames;
};

} // namespace

std::string cudaSource(const Unit &unit) {
  return CudaPrinter(unit).source();
}

std::string emulatorSource(const Unit &unit) {
  const std::string module = emulatorModuleName(unit);
  std::string text = banner(unit, "The emulator's view of the kernels");
  text += "\n#define HMPP_EMULATOR_UNIT " + module + "\n#include <hmpp/emulator.h>\n\n";
  text += "#include \"" + unit.stem + ".cu\"\n\nHMPP_EMULATOR_MODULE(" + module;
  for (const NamedKernel &kernel : kernelsOf(unit))
    text += ",\n    HMPP_EMULATOR_KERNEL(" + unit.symbol + ", " + kernel.name + ")";
  return text + ")\n";
}

} // namespace hmppc::emit
