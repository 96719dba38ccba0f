#include "CompilerLine.h"

#include "hmppc/Support/Diagnostics.h"

#include <clang/Options/Options.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

using namespace clang::options;
using llvm::StringRef;

/// GCC's options with a separate value that Clang's table lacks.
constexpr StringRef gccOptionsWithValue[] = {"-aux-info", "-dumpbase", "-dumpbase-ext", "-wrapper"};

std::optional<Language> languageOfFile(StringRef path) {
  return llvm::StringSwitch<std::optional<Language>>(llvm::sys::path::extension(path))
      .Case(".c", Language::C)
      .Cases({".i", ".ii"}, Language::Preprocessed)
      .Case(".cu", Language::Cuda)
      .Cases({".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}, Language::Cxx)
      .CasesLower({".f", ".for", ".ftn", ".fpp", ".f90", ".f95", ".f03", ".f08"}, Language::Fortran)
      .Cases({".h", ".hh", ".hpp", ".hxx", ".H"}, Language::Header)
      .Cases({".s", ".S", ".sx", ".o", ".lo", ".obj", ".a", ".so"}, Language::Other)
      .Default(std::nullopt);
}

Language languageNamed(StringRef name) {
  return llvm::StringSwitch<Language>(name)
      .Case("c", Language::C)
      .Cases({"cpp-output", "c++-cpp-output"}, Language::Preprocessed)
      .Case("c++", Language::Cxx)
      .StartsWith("f77", Language::Fortran)
      .StartsWith("f95", Language::Fortran)
      .EndsWith("-header", Language::Header)
      .Default(Language::Other);
}

std::optional<Stage> stageOf(const llvm::opt::Option &option) {
  switch (option.getID()) {
  case OPT_E:
  case OPT_M:
  case OPT_MM:
  case OPT__HASH_HASH_HASH:
    return Stage::Preprocess;
  case OPT_fsyntax_only:
    return Stage::CheckSyntax;
  case OPT_S:
    return Stage::Assembly;
  case OPT_c:
    return Stage::Object;
  default:
    return std::nullopt;
  }
}

Role roleOf(const llvm::opt::Arg &parsed, StringRef firstWord) {
  const llvm::opt::Option &option = parsed.getOption();
  auto isAnyOf = [&](std::initializer_list<ID> ids) {
    return llvm::any_of(ids, [&](ID id) { return option.matches(id); });
  };
  if (option.matches(OPT_INPUT))
    return Role::Input;
  if (option.matches(OPT_o))
    return Role::Output;
  if (option.matches(OPT_x))
    return Role::Language;
  if (stageOf(option))
    return Role::Stage;
  if (option.matches(OPT_M_Group) || firstWord.starts_with("-Wp,-M"))
    return Role::Dependency;
  if (isAnyOf({OPT_D, OPT_U, OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter, OPT_include,
               OPT_imacros, OPT_Wp_COMMA, OPT_Xpreprocessor}))
    return Role::Preprocessor;
  if (option.matches(OPT_L) || option.hasFlag(LinkerInput))
    return Role::Link;
  return isOwnWarningFlag(firstWord) ? Role::OwnWarning : Role::Other;
}

std::unique_ptr<llvm::opt::Arg> parseOne(const llvm::opt::ArgList &list, unsigned &index) {
  llvm::opt::Visibility visibility(ClangOption | FlangOption);
  return clang::getDriverOptTable().ParseOneArg(list, index, visibility);
}

} // namespace

Words CompilerLine::wordsWhere(llvm::function_ref<bool(const Argument &)> isWanted) const {
  Words words;
  for (const Argument &argument : arguments)
    if (isWanted(argument))
      words += argument.words;
  return words;
}

Words CompilerLine::wordsOf(std::initializer_list<Role> roles) const {
  return wordsWhere([&](const Argument &each) { return llvm::is_contained(roles, each.role); });
}

bool CompilerLine::has(StringRef option) const {
  return llvm::any_of(arguments, [&](const Argument &each) { return each.first() == option; });
}

bool CompilerLine::hasPrefix(StringRef prefix) const {
  return llvm::any_of(arguments,
                      [&](const Argument &each) { return each.first().starts_with(prefix); });
}

CompilerLine parseCompilerLine(const Words &words) {
  std::vector<const char *> strings;
  for (const std::string &word : words)
    strings.push_back(word.c_str());
  llvm::opt::InputArgList list(strings.data(), strings.data() + strings.size());

  CompilerLine line;
  std::string forcedLanguage;
  for (unsigned next = 0; next < words.size();) {
    unsigned first = next;
    std::unique_ptr<llvm::opt::Arg> parsed;
    if (llvm::is_contained(gccOptionsWithValue, StringRef(words[first])))
      next += 2;
    else
      parsed = parseOne(list, next);
    bool lacksValue = next > words.size();
    Argument &argument = line.arguments.emplace_back();
    argument.words.assign(words.begin() + first, lacksValue ? words.end() : words.begin() + next);
    // Nothing of ours may follow, or be taken for the value: the compiler is to report it.
    if (lacksValue)
      line.stage = Stage::Preprocess;
    if (!parsed)
      continue;

    argument.role = roleOf(*parsed, words[first]);
    if (argument.role == Role::Output) {
      line.output = parsed->getValue();
    } else if (argument.role == Role::Stage) {
      line.stage = std::min(line.stage, *stageOf(parsed->getOption()));
    } else if (argument.role == Role::Language) {
      forcedLanguage = parsed->containsValue("none") ? "" : parsed->getValue();
    } else if (argument.role == Role::Input) {
      argument.forcedLanguage = forcedLanguage;
      argument.language = forcedLanguage.empty()
                              ? languageOfFile(words[first]).value_or(Language::Other)
                              : languageNamed(forcedLanguage);
    }
  }
  return line;
}

bool isCompilerOption(const std::string &word) {
  const char *string = word.c_str();
  llvm::opt::InputArgList list(&string, &string + 1);
  unsigned index = 0;
  std::unique_ptr<llvm::opt::Arg> parsed = parseOne(list, index);
  return !parsed || !parsed->getOption().matches(OPT_UNKNOWN);
}

bool looksLikeInput(StringRef word) {
  return languageOfFile(word) || llvm::sys::path::filename(word).contains(".so.");
}

} // namespace hmppc::driver
