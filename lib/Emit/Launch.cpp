#include "CudaPrimitives.h"
#include "HostPrinter.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Support/Diagnostics.h"
#include "hmppc/Support/Limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

class LaunchPrinter : public HostPrinter {
public:
  explicit LaunchPrinter(const Unit &unit) : HostPrinter(unit, ""), kernels(kernelsOf(unit)) {}

  std::string source() {
    for (const NamedKernel &kernel : kernels)
      reserveGlobalName(kernel.name);
    for (const CodeletCode &codelet : unit.codelets) {
      if (codelet.gpuEntry)
        reserveMathNames(*codelet.gpuEntry);
    }
    printModules();
    for (const NamedKernel &kernel : kernels)
      printDescriptor(kernel.name, kernel.name, kernel.function->location,
                      *kernel.function->blockShape,
                      hasBarrier(kernel.function->body, Barrier::Scope::Grid),
                      llvm::count_if(kernel.function->parameters, [](const Parameter &parameter) {
                        return parameter.constantBytes > 0;
                      }));
    if (!kernels.empty())
      out.blankLine();
    for (const CodeletCode &codelet : unit.codelets)
      printCodelet(codelet);
    return finish("The launches");
  }

private:
  std::string fatbinName() const { return unit.symbol + "_fatbin"; }

  bool anyCodeletTargets(Target target) const {
    return llvm::any_of(unit.codelets, [&](const CodeletCode &codelet) {
      return llvm::is_contained(codelet.targets, target);
    });
  }

  void printModules() {
    if (anyCodeletTargets(Target::Cuda)) {
      const std::string name = fatbinName();
      const std::string lines[] = {
          ".pushsection .rodata", ".balign 16", ".globl " + name,
          ".hidden " + name,      name + ":",   ".incbin \"" + escaped(unit.stem) + ".fatbin\"",
          ".popsection"};
      std::string assembly = "__asm__(";
      for (const std::string &line : lines)
        assembly += (&line == lines ? "\"" : "\n        \"") + escaped(line) + "\\n\"";
      out.verbatim(assembly + ");");
      out.line("extern const char " + name + "[] " + hidden + ";");
      out.blankLine();
    }
    if (anyCodeletTargets(Target::Emulator)) {
      out.line("extern const struct hmpprt_emulator_module " + emulatorModuleName(unit) + ";");
      out.blankLine();
    }
  }

  std::string version(const CodeletCode &codelet, Target target) const {
    const std::string gpuEntry = codelet.symbol + "_gpu";
    if (target == Target::Cpu)
      return commaSeparated({"HMPPRT_CPU", cpuEntryName(codelet), "0", "0"});
    if (target == Target::Cuda && codelet.gpuEntry)
      return commaSeparated({"HMPPRT_CUDA", gpuEntry, fatbinName(), codelet.symbol + "_kernels"});
    if (target == Target::Emulator && codelet.gpuEntry)
      return commaSeparated({"HMPPRT_EMULATOR", gpuEntry, "&" + emulatorModuleName(unit), "0"});
    internalError("there is no code for target '" + hmppc::nameOf(target) + "'");
  }

  const std::string &launchedName(const Launch &launch) const {
    auto isIt = [&](const NamedKernel &kernel) { return kernel.function == launch.kernel; };
    return llvm::find_if(kernels, isIt)->name;
  }

  void printKernelList(const CodeletCode &codelet) {
    llvm::SetVector<llvm::StringRef> names;
    walk(codelet.gpuEntry->body, [&](const Stmt &stmt) {
      if (const auto *launch = stmt->as<Launch>())
        names.insert(launchedName(*launch));
    });
    std::vector<std::string> addresses;
    for (llvm::StringRef name : names)
      addresses.push_back("&" + name.str());
    addresses.emplace_back("0");
    out.line("static const hmpprt_kernel *const " + codelet.symbol + "_kernels[] = {" +
             commaSeparated(addresses) + "};");
    out.blankLine();
  }

  void printCodelet(const CodeletCode &codelet) {
    if (codelet.gpuEntry) {
      entry = &*codelet.gpuEntry;
      mayRunOnCard = llvm::is_contained(codelet.targets, Target::Cuda);
      printHelpers(codelet.gpuEntry->body);
      printEntry(*codelet.gpuEntry, "", codelet.symbol + "_gpu");
      if (mayRunOnCard)
        printKernelList(codelet);
    }
    const std::string versions = codelet.symbol + "_versions";
    out.line(hidden + std::string(" hmpprt_entry ") + cpuEntryName(codelet) + ";");
    out.blankLine();
    out.line("static const hmpprt_version " + versions + "[] = {");
    for (const Target target : codelet.targets)
      out.line("    {" + version(codelet, target) + "},");
    out.line("};");
    out.blankLine();
    out.line(hidden);
    out.line("const hmpprt_code " + codelet.symbol + " = {" +
             commaSeparated({std::to_string(codelet.targets.size()), versions}) + "};");
    out.blankLine();
  }

  std::string addressOfValue(const Expr &argument) {
    if (const Variable variable = referencedVariable(argument))
      return "&" + nameOf(variable);
    // Braces around a record would initialise its first member.
    if (argument->type->isRecord())
      return "(" + declarator(argument->type) + "[]){" + exact(argument) + "}";
    return "&(" + declarator(argument->type) + "){" + assigned(argument) + "}";
  }

  std::vector<std::string> constantsOf(const Function &kernel) {
    std::vector<std::string> constants;
    uint64_t offset = 0;
    for (const Parameter &parameter : kernel.parameters) {
      if (parameter.constantBytes == 0)
        continue;
      auto isIt = [&](const Parameter &other) { return other.variable == parameter.variable; };
      const unsigned position = llvm::find_if(entry->parameters, isIt) - entry->parameters.begin();
      constants.push_back(
          "&(hmpprt_constant){" +
          commaSeparated({std::to_string(offset), std::to_string(parameter.constantBytes),
                          nameOf(parameter.variable), bufferBytes({position, true}).text,
                          bufferBytes({position, false}).text}) +
          "}");
      offset += llvm::alignTo(parameter.constantBytes, limits::constantAlignment);
    }
    return constants;
  }

  void printLaunch(const Launch &launch) {
    std::vector<std::string> addresses = constantsOf(*launch.kernel);
    for (auto [parameter, argument] : llvm::zip(launch.kernel->parameters, launch.arguments))
      if (parameter.constantBytes == 0)
        addresses.push_back(addressOfValue(argument));
    std::vector<std::string> values = {run, "&" + launchedName(launch)};
    for (const Expr &extent : launch.blocks)
      values.push_back(assigned(extent));
    values.push_back(addresses.empty() ? "0" : "(void *[]){" + commaSeparated(addresses) + "}");
    out.line(call("hmpprt_launch", values).text + ";");
  }

  void printExtension(const Stmt &stmt) override {
    if (const auto *launch = stmt->as<Launch>()) {
      printLaunch(*launch);
    } else if (const auto *fetch = stmt->as<Fetch>()) {
      const std::string name = nameOf(fetch->variable);
      printFailureCheck(
          "!" +
          call("hmpprt_fetch", {run, "&" + name, exact(fetch->address), "sizeof " + name}).text);
    } else {
      HostPrinter::printExtension(stmt);
    }
  }

  const std::vector<NamedKernel> kernels;
  const Function *entry = nullptr; ///< The one being printed.
};

} // namespace

std::string launchSource(const Unit &unit) {
  return LaunchPrinter(unit).source();
}

} // namespace hmppc::emit
