#include "Recipe.h"

#include "Targets.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

using llvm::StringRef;

/// The user's options that generated code shares, by their start: those that choose the machine,
/// the layout of data, or what debuggers and sanitizers are told.
constexpr StringRef codeGenerationOptions[] = {"-m",        "-g",      "-B",     "--sysroot",
                                               "--target=", "-target", "--gcc-", "-pthread"};

/// The same for `-fNAME` and `-fno-NAME`.
constexpr StringRef codeGenerationFeatures[] = {"PIC",
                                                "pic",
                                                "PIE",
                                                "pie",
                                                "plt",
                                                "sanitize",
                                                "signed-char",
                                                "unsigned-char",
                                                "short-enums",
                                                "short-wchar",
                                                "wrapv",
                                                "strict-overflow",
                                                "fp-contract",
                                                "visibility=",
                                                "cf-protection",
                                                "stack-protector",
                                                "stack-clash",
                                                "data-sections",
                                                "function-sections",
                                                "omit-frame-pointer",
                                                "file-prefix-map",
                                                "debug-prefix-map",
                                                "macro-prefix-map"};

bool shapesGeneratedCode(const Argument &argument) {
  StringRef word = argument.first();
  auto startsWord = [&](StringRef start) { return word.starts_with(start); };
  // Split debug information would be left behind with the temporary files.
  if (argument.role != Role::Other || word.starts_with("-gsplit-dwarf"))
    return false;
  if (!word.consume_front("-f"))
    return llvm::any_of(codeGenerationOptions, startsWord);
  word.consume_front("no-");
  return llvm::any_of(codeGenerationFeatures, startsWord);
}

Words generatedCodeCommand(const Words &debugFlags, Session &session) {
  Words words = {session.options.compiler, "-c", "-w", "-I.", "-fno-strict-aliasing",
                 "-fno-math-errno"};
  words += session.line.wordsWhere(shapesGeneratedCode) + debugFlags;
  if (session.options.floatingPoint == FloatingPoint::Strict)
    words += {"-ffp-contract=off"};
  // Not -ffast-math: tests for NaN and infinity keep their meaning.
  if (session.options.floatingPoint == FloatingPoint::Fast)
    words += {"-funsafe-math-optimizations"};
  return words;
}

Words hostCommand(const std::string &sourcePath, const CompilerFacts &facts, Session &session) {
  StringRef folder = llvm::sys::path::parent_path(sourcePath);
  Words words = {session.options.compiler, "-iquote", folder.empty() ? "." : folder.str()};
  words += session.compileFlags();
  // The parts of a file are joined as machine code, so link-time optimisation passes it by.
  words += {"-Wno-unknown-pragmas", "-fno-lto"};
  if (facts.isClang())
    words += {"-Qunused-arguments"};
  return words + Words{"-x", facts.language()};
}

std::string extensionOf(const Translation &translation) {
  if (translation.fortran)
    return translation.fortran->text.fixedColumns > 0 ? ".f" : ".f90";
  return translation.facts->isCxx() ? ".cpp" : ".c";
}

Words openMpLibrary(Session &session) {
  if (session.line.hasPrefix("-fopenmp=") || session.line.has("-fopenmp"))
    return {};
  // Not -fopenmp itself, which would also wake the `omp` lines of sources in the same command.
  if (StringRef(session.askCompiler("--version")).contains("clang")) {
    std::string library = session.askCompiler("-print-file-name=libomp.so");
    if (llvm::sys::fs::exists(library))
      return {session.line.has("-static") ? "-lomp" : library};
  }
  return {"-lgomp"};
}

} // namespace

Recipe recipeFor(const Translation &translation, const Words &debugFlags, Session &session) {
  const emit::Unit &unit = translation.unit;
  Recipe recipe = {.files = translation.host.included,
                   .hostSource = unit.stem + ".host" + extensionOf(translation),
                   .hostObject = unit.stem + ".host.o",
                   .hostCommand =
                       translation.fortran
                           ? fortranHostCommand(unit.sourceName, translation.fortran->text, session)
                           : hostCommand(unit.sourceName, *translation.facts, session),
                   .object = unit.stem + ".o"};
  recipe.files[recipe.hostSource] = translation.host.main;
  recipe.parts = {recipe.hostObject};
  auto addPart = [&](StringRef part, StringRef extension, std::string text, const Words &flags) {
    std::string source = (unit.stem + part + extension).str();
    recipe.parts.push_back((unit.stem + part + ".o").str());
    recipe.files[source] = std::move(text);
    Words command = generatedCodeCommand(debugFlags, session) + flags;
    // Regrouped, the error terms would cancel to zero.
    if (translation.hasCompensatedSums)
      command += {"-fno-associative-math"};
    recipe.commands.push_back(command + Words{source, "-o", recipe.parts.back()});
  };

  const Words launchFlags = {"-O2", "-std=gnu11", "-xc"};
  if (translation.fortran)
    addPart(".glue", ".c", translation.host.glue, {"-O1", "-std=gnu11", "-xc"});
  for (Target dialect : {Target::Cuda, Target::OpenCl, Target::Hip}) {
    if (!hasDialect(unit, dialect))
      continue;
    recipe.files[unit.kernelFile(dialect)] =
        dialect == Target::OpenCl ? emit::openClSource(unit) : emit::cudaSource(unit, dialect);
    if (hasTarget(unit, dialect) && !unit.runTimeOptions.contains(dialect))
      recipe.commands.push_back(kernelCommand(unit, dialect, session));
    if (dialect != Target::Cuda)
      addPart(("." + nameOf(dialect) + "-launch").str(), ".c", emit::launchSource(unit, dialect),
              launchFlags);
  }
  if (hasTarget(unit, Target::Emulator))
    addPart(".emulator", ".cpp", emit::emulatorSource(unit), {"-O1", "-std=c++17"});
  if (!unit.codelets.empty()) {
    addPart(".cpu", ".c", emit::cpuSource(unit), {"-O3", "-std=gnu11", "-fopenmp", "-xc"});
    addPart(".launch", ".c", emit::launchSource(unit, Target::Cuda), launchFlags);
  }
  // The linker itself, because wrappers such as mpicc add their libraries to `cc -r`.
  std::string linker = session.askCompiler("-print-prog-name=ld");
  recipe.commands.push_back(Words{linker, "-r"} + recipe.parts + Words{"-o", recipe.object});
  return recipe;
}

Words runtimeLinkFlags(Session &session) {
  Words words;
  for (StringRef archive : {"libhmppemu.a", "libhmpprt.a", "libhmppfibers.a"})
    words.push_back((session.runtimeLibraries() + "/" + archive).str());
  if (session.line.has("-nostdlib") || session.line.has("-nodefaultlibs"))
    return words;
  // Not -Wl, which nvcc does not know.
  return words + Words{"-Xlinker", "--push-state", "-Xlinker", "--as-needed"} +
         openMpLibrary(session) +
         Words{"-lstdc++", "-ldl", "-lm", "-lpthread", "-Xlinker", "--pop-state"};
}

} // namespace hmppc::driver
