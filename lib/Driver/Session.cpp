#include "Session.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

namespace hmppc::driver {
namespace {

using llvm::StringRef;

std::map<std::string, std::string> macrosIn(StringRef definitions) {
  std::map<std::string, std::string> macros;
  for (StringRef line : llvm::split(definitions, '\n'))
    if (line.consume_front("#define "))
      macros.emplace(line.split(' ').first, line.split(' ').second);
  return macros;
}

/// The architectures of this machine's cards, as far as nvcc knows them.
Words localArchitectures(System &system) {
  if (!llvm::sys::findProgramByName("nvidia-smi") || !llvm::sys::findProgramByName("nvcc"))
    return {};
  Captured cards = system.capture({"nvidia-smi", "--query-gpu=compute_cap", "--format=csv"});
  Captured known = system.capture({"nvcc", "--list-gpu-code"});
  Words architectures;
  for (llvm::StringRef capability : llvm::split(cards.output, '\n')) {
    auto [major, minor] = capability.trim().split('.');
    std::string name = ("sm_" + major + minor).str();
    if (llvm::is_contained(llvm::split(known.output, '\n'), name) &&
        !llvm::is_contained(architectures, name))
      architectures.push_back(name);
  }
  return architectures;
}

} // namespace

// Its headings are translated, so we go by their form.
Words includeFoldersIn(StringRef log) {
  Words folders;
  StringRef listing = log.split("#include <...>").second.split('\n').second;
  for (StringRef line : llvm::split(listing, '\n')) {
    if (!line.consume_front(" "))
      break;
    if (llvm::sys::fs::is_directory(line))
      folders.push_back(line.str());
  }
  return folders;
}

long CompilerFacts::numberOf(const std::string &macro) const {
  auto found = macros.find(macro);
  long number = 0;
  if (found == macros.end() || StringRef(found->second).consumeInteger(10, number))
    return 0;
  return number;
}

Session::Session(const Options &options, const CompilerLine &line, std::string installation,
                 System &system, Diagnostics &diagnostics)
    : options(options), line(line), system(system), diagnostics(diagnostics),
      installation(std::move(installation)) {}

Words Session::addedFlags() const {
  Words words = {"-D__HMPP", "-isystem", runtimeHeaders()};
  if (options.floatingPoint == FloatingPoint::Strict)
    words += {"-ffp-contract=off"};
  return words;
}

Words Session::compileFlags() const {
  return addedFlags() + line.wordsOf({Role::Preprocessor, Role::Other});
}

const CompilerFacts *Session::compilerFacts(const std::string &language) {
  if (facts.contains(language))
    return &facts[language];
  // A real file, because a C++ compiler shows itself only in what it makes of the name.
  std::string empty = system.temporary("empty.c");
  if (!system.write(empty, ""))
    return nullptr;
  Captured answer = system.capture(
      Words{options.compiler} + line.wordsOf({Role::Other}) + Words{"-w", "-E", "-dM", "-v"} +
      (language.empty() ? Words{empty} : Words{"-x", language, empty}));
  if (answer.status != 0) {
    llvm::errs() << answer.errors;
    diagnostics.error({}, "'" + options.compiler + "' cannot preprocess " +
                              (language == "c++" ? "C++" : "C") + " with these options");
    return nullptr;
  }
  return &(facts[language] = {macrosIn(answer.output), includeFoldersIn(answer.errors)});
}

std::string Session::askCompiler(const std::string &option) {
  Words words = Words{options.compiler} + line.wordsOf({Role::Other}) + Words{option};
  return StringRef(system.capture(words).output).trim().str();
}

Words Session::gpuArchitectures(Target target) {
  Words named;
  for (const std::string &name : options.gpuArchitectures)
    if (target == (name.starts_with("gfx") ? Target::Hip : Target::Cuda))
      named.push_back(name);
  if (!named.empty() || target == Target::OpenCl)
    return named;
  // AMD's cards have no code in common.
  if (target == Target::Hip)
    return {"gfx90a"};
  if (!architectures)
    architectures = localArchitectures(system);
  return *architectures;
}

} // namespace hmppc::driver
