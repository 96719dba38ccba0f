#include "HostPrinter.h"
#include "Versions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Support/Limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

class LaunchPrinter : public HostPrinter {
public:
  LaunchPrinter(const Unit &unit, Target dialect)
      : HostPrinter(unit, ""), dialect(dialect), kernels(kernelsOf(unit, dialect)) {
    callsOnCopies = dialect != Target::Cuda;
  }

  std::string source() {
    for (const NamedKernel &kernel : kernels)
      reserveGlobalName(kernel.name);
    auto own = llvm::make_filter_range(unit.codelets, [&](const CodeletCode &codelet) {
      return codelet.gpuEntries.contains(dialect);
    });
    for (const CodeletCode &codelet : own)
      reserveMathNames(codelet.gpuEntries.at(dialect));
    if (llvm::any_of(own, [&](const CodeletCode &codelet) { return runsOnCard(codelet); }))
      printModule();
    for (const NamedKernel &kernel : kernels)
      printKernel(*kernel.function, kernel.name);
    if (!kernels.empty())
      out.blankLine();
    for (const CodeletCode &codelet : own)
      printGpuEntry(codelet);
    if (dialect == Target::Cuda)
      out.verbatim(versionTables(unit));
    return finish("The launches");
  }

private:
  bool runsOnCard(const CodeletCode &codelet) const {
    return llvm::is_contained(codelet.targets, dialect);
  }

  void printModule() {
    const std::string name = moduleName(unit, dialect);
    // A source ends in a zero. HIP maps its code by the page.
    const std::string lines[] = {".pushsection .rodata",
                                 dialect == Target::Hip ? ".balign 4096" : ".balign 16",
                                 ".globl " + name,
                                 ".hidden " + name,
                                 name + ":",
                                 ".incbin \"" + escaped(unit.moduleFile(dialect)) + "\"",
                                 ".byte 0",
                                 ".popsection"};
    std::string assembly = "__asm__(";
    for (const std::string &line : lines)
      assembly += (&line == lines ? "\"" : "\n        \"") + escaped(line) + "\\n\"";
    out.verbatim(assembly + ");");
    out.blankLine();
  }

  void printKernel(const Function &kernel, const std::string &name) {
    int64_t constants = 0;
    std::vector<std::string> sizes;
    for (const Parameter &parameter : kernel.parameters) {
      const Type &type = parameter.variable->type;
      if (parameter.constantBytes > 0)
        ++constants;
      else
        sizes.push_back(type->isPointer() ? "HMPPRT_POINTER"
                                          : std::to_string(*constantBytes(type)));
    }
    sizes.emplace_back("0");
    printDescriptor(name, name, kernel.location, *kernel.blockShape,
                    hasBarrier(kernel.body, Barrier::Scope::Grid), constants,
                    dialect == Target::OpenCl ? "(const int[]){" + commaSeparated(sizes) + "}"
                                              : "");
  }

  const std::string &launchedName(const Launch &launch) const {
    auto isIt = [&](const NamedKernel &kernel) { return kernel.function == launch.kernel; };
    return llvm::find_if(kernels, isIt)->name;
  }

  void printKernelList(const CodeletCode &codelet) {
    llvm::SetVector<llvm::StringRef> names;
    for (const Function *each : codelet.entriesFor(dialect))
      walk(each->body, [&](const Stmt &stmt) {
        if (const auto *launch = stmt->as<Launch>())
          names.insert(launchedName(*launch));
      });
    std::vector<std::string> addresses;
    for (llvm::StringRef name : names)
      addresses.push_back("&" + name.str());
    addresses.emplace_back("0");
    out.line(hidden);
    out.line("const hmpprt_kernel *const " + kernelListName(codelet, dialect) + "[] = {" +
             commaSeparated(addresses) + "};");
    out.blankLine();
  }

  void printGpuEntry(const CodeletCode &codelet) {
    mayRunOnCard = runsOnCard(codelet) && dialect == Target::Cuda;
    for (const auto &[number, each] : llvm::enumerate(codelet.entriesFor(dialect))) {
      entry = each;
      printHelpers(entry->body);
      printEntry(*entry, entryName(codelet, dialect, number));
    }
    if (runsOnCard(codelet))
      printKernelList(codelet);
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

  Target dialect;
  const std::vector<NamedKernel> kernels;
  const Function *entry = nullptr; ///< The one being printed.
};

} // namespace

std::string launchSource(const Unit &unit, Target dialect) {
  return LaunchPrinter(unit, dialect).source();
}

} // namespace hmppc::emit
