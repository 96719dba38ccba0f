#include "DirectiveScan.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Regex.h>

namespace hmppc::driver {
namespace {

using llvm::StringRef;

constexpr StringRef pragmaPattern = "^[ \t]*#[ \t]*pragma[ \t]+hmpp(cg)?([^a-z0-9_]|$)";

/// Where the first directive stands, according to the text's line markers.
std::optional<Location> findLine(StringRef text, const std::string &path) {
  llvm::Regex directive(pragmaPattern, llvm::Regex::IgnoreCase);
  StringRef file = path;
  unsigned number = 1;
  text.consume_front("\xEF\xBB\xBF");
  for (StringRef line : llvm::split(text, '\n')) {
    StringRef marker = line;
    if (marker.consume_front("# ") && !marker.consumeInteger(10, number)) {
      file = marker.split('"').second.rsplit('"').first;
      continue;
    }
    if (line.contains_insensitive("hmpp") && directive.match(line))
      return Location{std::make_shared<const std::string>(file), number,
                      static_cast<unsigned>(line.find_first_not_of(" \t") + 1)};
    ++number;
  }
  return std::nullopt;
}

/// Line markers are left out, so that it does not matter where the tree stands. The macros of the
/// command line count by themselves, because the preprocessor leaves directives unexpanded.
uint64_t fingerprintOf(StringRef name, StringRef preprocessed, const CompilerLine &line) {
  llvm::MD5 hash;
  hash.update(name);
  for (StringRef text : llvm::split(preprocessed, '\n'))
    if (!text.starts_with("# "))
      hash.update(text);
  hash.update(quoteForShell(line.wordsWhere([](const Argument &each) {
    return each.first().starts_with("-D") || each.first().starts_with("-U");
  })));
  return hash.final().low();
}

Captured preprocess(const Argument &input, const std::string &path, Session &session) {
  Words words = Words{session.options.compiler} + session.compileFlags() + Words{"-w", "-E"};
  if (!input.forcedLanguage.empty())
    words += {"-x", input.forcedLanguage};
  return session.system.capture(words + Words{path});
}

void refuseDirectives(const std::string &path, StringRef language, Session &session) {
  std::string text = session.system.read(path).value_or("");
  if (std::optional<Location> location = findLine(text, path))
    session.diagnostics.error(*location, "directives in " + language + " are not implemented yet");
}

} // namespace

std::optional<Source> scanForDirectives(const Argument &input, const std::string &path,
                                        Session &session) {
  // The compiler reports a missing file, and a pipe can be read only once.
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  if (input.language == Language::Cuda)
    refuseDirectives(path, "CUDA files", session);
  if (input.language == Language::Preprocessed)
    refuseDirectives(path, "preprocessed input", session);
  if (input.language != Language::C && input.language != Language::Cxx)
    return std::nullopt;

  Captured preprocessed = preprocess(input, path, session);
  std::optional<Location> first = findLine(preprocessed.output, path);
  if (!first)
    return std::nullopt;
  if (preprocessed.status != 0) {
    llvm::errs() << preprocessed.errors;
    session.diagnostics.error({}, "cannot preprocess '" + input.first() + "'");
    return std::nullopt;
  }
  const CompilerFacts *facts =
      session.compilerFacts(input.language == Language::Cxx ? "c++" : input.forcedLanguage);
  if (!facts || session.diagnostics.hasErrors())
    return std::nullopt;
  return Source{path, fingerprintOf(input.first(), preprocessed.output, session.line), facts,
                nullptr, facts->language()};
}

std::optional<Source> scanForDirectives(const Argument &input, const std::string &path,
                                        const FortranInput &fortran, Session &session) {
  if (!fortran::hasDirectives(fortran.text))
    return std::nullopt;
  std::string text;
  for (const fortran::Line &line : fortran.text.lines)
    text += line.text + "\n";
  return Source{path, fingerprintOf(input.first(), text, session.line), nullptr, &fortran,
                input.forcedLanguage};
}

} // namespace hmppc::driver
