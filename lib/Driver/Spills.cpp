#include "Spills.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::driver {
namespace {

/// Fewer are values that wait outside the kernel's inner loop.
constexpr int64_t fewestSpilledBytes = 64;

void warnOfSpills(const Translation &translation, Diagnostics &diagnostics) {
  for (const emit::NamedKernel &kernel : emit::kernelsOf(translation.unit, Target::Cuda)) {
    auto found = translation.resources.find(kernel.name);
    const bool isCapped = kernel.function->mostRegisters > 0;
    if (found == translation.resources.end() ||
        found->second.spilledBytes < (isCapped ? 1 : fewestSpilledBytes))
      continue;
    const report::Resources &resources = found->second;
    diagnostics.warn(
        Warning::Spill, kernel.function->location,
        llvm::formatv("kernel '{0}' spills {1} bytes beyond its {2} registers on {3}; {4}",
                      kernel.name, resources.spilledBytes, resources.registers,
                      resources.architecture,
                      isCapped ? "raise 'registers', or remove it"
                               : "unroll less, split the loop with 'distribute', or try --tune"));
  }
}

} // namespace

int runNvcc(const Words &command, const std::string &folder, Translation &translation,
            Session &session) {
  const Captured result = session.system.capture(command + Words{"--resource-usage"}, folder);
  // Options of the user's may have asked for those lines too.
  const bool showsAll = !session.options.nvccOptions.empty();
  llvm::outs() << result.output;
  for (const llvm::StringRef line : llvm::split(result.errors, '\n'))
    if (!line.empty() && (showsAll || !report::tellsOfResources(line)))
      llvm::errs() << line << '\n';
  translation.resources = report::parseResources(result.errors);
  // The tuner's variants are judged by their times.
  if (!session.options.pipeline.buildsCandidates && session.winners.empty())
    warnOfSpills(translation, session.diagnostics);
  return result.status;
}

} // namespace hmppc::driver
