#include "Targets.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Program.h>

namespace hmppc::driver {
namespace {

using llvm::StringRef;

/// This pass of CUDA 12.4 and 13.0 stores to the wrong element in `a[i] += a[k * n + i]`.
constexpr const char *withoutFaultyPass = "-do-base-address-strength-reduce=0";

const char *compilerOf(Target target) {
  return target == Target::Cuda ? "nvcc" : "hipcc";
}

Words nvccCommand(const emit::Unit &unit, Session &session) {
  const Options &options = session.options;
  Words words = {"nvcc", "-fatbin", "-w", "-Wno-deprecated-gpu-targets", "-std=c++17", "-I."};
  words += {std::string("-Xcicc=--Xopt,") + withoutFaultyPass};
  // With no architecture named, nvcc builds for its oldest and adds PTX, which newer cards load.
  for (const std::string &architecture : session.gpuArchitectures(Target::Cuda)) {
    const StringRef name = architecture;
    std::string ptx = "compute_" + name.split('_').second.str();
    std::string code = name == ptx ? ptx : ("[" + name + "," + ptx + "]").str();
    words.push_back((llvm::Twine("-gencode=arch=") + ptx + ",code=" + code).str());
  }
  if (options.floatingPoint == FloatingPoint::Strict)
    words += {"--fmad=false"};
  if (options.floatingPoint == FloatingPoint::Fast)
    words += {"--use_fast_math"};
  if (session.line.hasPrefix("-g") && !session.line.has("-g0"))
    words += {"-lineinfo"};
  return words + options.nvccOptions +
         Words{unit.kernelFile(Target::Cuda), "-o", unit.moduleFile(Target::Cuda)};
}

Words hipccCommand(const emit::Unit &unit, Session &session) {
  const FloatingPoint mode = session.options.floatingPoint;
  // Within expressions alone: a product that must be rounded stands in a function of its own.
  Words words = {"hipcc",
                 "--genco",
                 "-O3",
                 "-w",
                 "-std=c++17",
                 "-fno-strict-aliasing",
                 mode == FloatingPoint::Strict ? "-ffp-contract=off" : "-ffp-contract=on"};
  for (const std::string &architecture : session.gpuArchitectures(Target::Hip))
    words.push_back("--offload-arch=" + architecture);
  if (mode == FloatingPoint::Fast)
    words += {"-fgpu-flush-denormals-to-zero", "-fno-hip-fp32-correctly-rounded-divide-sqrt"};
  return words + Words{unit.kernelFile(Target::Hip), "-o", unit.moduleFile(Target::Hip)};
}

std::string nvrtcOptions(FloatingPoint mode) {
  const std::string always = std::string("-std=c++17 -w -Xnvvm=-Xopt -Xnvvm=") + withoutFaultyPass;
  if (mode == FloatingPoint::Default)
    return always;
  return always + (mode == FloatingPoint::Strict ? " --fmad=false" : " --use_fast_math");
}

std::string openClOptions(FloatingPoint mode) {
  return mode == FloatingPoint::Fast ? "-cl-std=CL1.2 -w -cl-denorms-are-zero"
                                     : "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt";
}

void removeTarget(emit::Unit &unit, Target target) {
  for (emit::CodeletCode &codelet : unit.codelets) {
    std::erase(codelet.targets, target);
    if (unit.emulated != target || !llvm::is_contained(codelet.targets, Target::Emulator))
      codelet.gpuEntries.erase(target);
  }
}

} // namespace

std::vector<Target> targetsFor(const std::vector<Target> &inSource, const Session &session) {
  std::vector<Target> wanted = session.options.targets.empty() ? inSource : session.options.targets;
  if (wanted.empty())
    wanted = {Target::Cuda};
  std::vector<Target> targets;
  for (Target target : wanted)
    if (target != Target::Cpu && !llvm::is_contained(targets, target))
      targets.push_back(target);
  targets.push_back(Target::Cpu);
  return targets;
}

void describeTargets(emit::Unit &unit, Session &session) {
  const Options &options = session.options;
  if (llvm::is_contained(options.targets, Target::Hip) &&
      !llvm::is_contained(options.targets, Target::Cuda)) {
    unit.emulated = Target::Hip;
    unit.emulatedWarpThreads =
        schedule::cardFor(Target::Hip, session.gpuArchitectures(Target::Hip)).warpThreads;
  }
  unit.mayFuseProducts = options.floatingPoint != FloatingPoint::Strict;
  unit.runTimeOptions[Target::OpenCl] = openClOptions(options.floatingPoint);
  // The program would not have the headers of `--native` at hand.
  if (!llvm::sys::findProgramByName("nvcc") && options.nativeHeaders.empty())
    unit.runTimeOptions[Target::Cuda] = nvrtcOptions(options.floatingPoint);
}

std::vector<schedule::Card> cardsFor(const std::vector<Target> &targets, const emit::Unit &unit,
                                     Session &session) {
  std::vector<schedule::Card> cards;
  for (Target target : targets) {
    const Target dialect = unit.dialectOf(target);
    auto isIt = [&](const schedule::Card &card) { return card.target == dialect; };
    if (dialect == Target::Cpu || llvm::any_of(cards, isIt))
      continue;
    cards.push_back(schedule::cardFor(dialect, session.gpuArchitectures(dialect)));
    // They need a header of the toolkit.
    if (llvm::is_contained(targets, dialect) && unit.runTimeOptions.contains(dialect))
      cards.back().hasGridBarriers = false;
  }
  return cards;
}

void dropUnbuildableTargets(emit::Unit &unit, Session &session) {
  for (Target target : {Target::Cuda, Target::Hip}) {
    if (!hasTarget(unit, target) || unit.runTimeOptions.contains(target) ||
        llvm::sys::findProgramByName(compilerOf(target)))
      continue;
    session.diagnostics.warn(Warning::NoCompiler, {},
                             llvm::Twine(compilerOf(target)) + " is not on the PATH, so '" +
                                 unit.sourceName + "' is built without its " +
                                 nameOf(target).upper() + " version");
    removeTarget(unit, target);
  }
}

Words kernelCommand(const emit::Unit &unit, Target target, Session &session) {
  return target == Target::Cuda ? nvccCommand(unit, session) : hipccCommand(unit, session);
}

bool hasTarget(const emit::Unit &unit, Target target) {
  return llvm::any_of(unit.codelets, [&](const emit::CodeletCode &codelet) {
    return llvm::is_contained(codelet.targets, target);
  });
}

bool hasDialect(const emit::Unit &unit, Target dialect) {
  return llvm::any_of(unit.codelets, [&](const emit::CodeletCode &codelet) {
    return codelet.gpuEntries.contains(dialect);
  });
}

} // namespace hmppc::driver
