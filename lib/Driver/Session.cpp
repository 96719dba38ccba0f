#include "Session.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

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

/// The folders that `-v` lists. Its headings are translated, so we go by their form.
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

} // namespace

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
  if (options.floatingPoint == FloatingPoint::Strict)
    return {"-D__HMPP", "-ffp-contract=off"};
  return {"-D__HMPP"};
}

Words Session::compileFlags() const {
  return addedFlags() + line.wordsOf({Role::Preprocessor, Role::Other});
}

const CompilerFacts *Session::compilerFacts() {
  if (facts)
    return &*facts;
  // A real file, because a C++ compiler shows itself only in what it makes of the name.
  std::string empty = system.temporary("empty.c");
  if (!system.write(empty, ""))
    return nullptr;
  Captured answer = system.capture(Words{options.compiler} + line.wordsOf({Role::Other}) +
                                   Words{"-w", "-E", "-dM", "-v", empty});
  if (answer.status != 0) {
    llvm::errs() << answer.errors;
    diagnostics.error({}, "'" + options.compiler + "' cannot preprocess C with these options");
    return nullptr;
  }
  facts = {macrosIn(answer.output), includeFoldersIn(answer.errors)};
  return &*facts;
}

std::string Session::askCompiler(const std::string &option) {
  Words words = Words{options.compiler} + line.wordsOf({Role::Other}) + Words{option};
  return StringRef(system.capture(words).output).trim().str();
}

} // namespace hmppc::driver
