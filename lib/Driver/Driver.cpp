#include "hmppc/Driver/Driver.h"

#include "Compile.h"
#include "Recipe.h"
#include "Reporter.h"
#include "ScheduleFile.h"
#include "Suggest.h"
#include "Workspace.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace hmppc::driver {
namespace {

using llvm::StringRef;

DiagnosticOptions diagnosticOptions(const Options &options, const CompilerLine &line) {
  DiagnosticOptions result = {.explain = options.explain, .color = llvm::errs().has_colors()};
  for (const Argument &argument : line.arguments) {
    StringRef word = argument.first();
    if (word == "-w" || word.starts_with("-W"))
      result.warningFlags.push_back(word.str());
    if (llvm::is_contained(
            {"-fdiagnostics-color", "-fdiagnostics-color=always", "-fcolor-diagnostics"}, word))
      result.color = true;
    if (llvm::is_contained(
            {"-fno-diagnostics-color", "-fdiagnostics-color=never", "-fno-color-diagnostics"},
            word))
      result.color = false;
  }
  result.color |= options.color;
  result.printsParseableFixes = line.has("-fdiagnostics-parseable-fixits");
  result.keepsRemarks = !options.reportFile.empty();
  return result;
}

bool isInput(const Argument &argument) {
  return argument.role == Role::Input;
}

/// One command of the user's: we build the inputs that have directives, and hand the compiler the
/// rest as it was written.
class Build {
public:
  explicit Build(Session &session) : session(session), line(session.line), reporter(session) {}

  int run() {
    if (line.stage != Stage::Preprocess &&
        !(readSchedule() && reporter.begin() && buildInputs() && reporter.finish()))
      return 1;
    if (line.stage != Stage::Link && !products.empty() && !inputsRemain())
      return 0;
    Words words = remainingCommand();
    if (session.diagnostics.hasErrors())
      return 1;
    int status = session.system.run({.words = words, .input = standardInput});
    auto record = [&](const auto &entry) { return recordModules(entry.second, session); };
    return status != 0 || llvm::all_of(plainFortran, record) ? status : 1;
  }

private:
  bool readSchedule() {
    const std::string &path = session.options.scheduleFile;
    if (const auto text = path.empty() ? std::nullopt : session.system.read(path))
      session.winners = parseScheduleFile(path, *text, session.diagnostics);
    return !session.diagnostics.hasErrors();
  }

  bool buildInputs() {
    return llvm::all_of(llvm::make_filter_range(line.arguments, isInput),
                        [&](const Argument &input) { return buildInput(input); });
  }

  bool buildInput(const Argument &input) {
    std::string path = input.first();
    if (path == "-") {
      path = standardInput = session.system.temporary("stdin");
      if (!session.system.write(path, session.system.read("-").value_or("")))
        return false;
    }
    std::optional<FortranInput> fortran =
        input.language == Language::Fortran ? readFortran(input, path, session) : std::nullopt;
    std::optional<Source> source = fortran ? scanForDirectives(input, path, *fortran, session)
                                           : scanForDirectives(input, path, session);
    if (fortran && !source)
      plainFortran.emplace_back(Source{.path = path, .language = input.forcedLanguage},
                                std::move(*fortran));
    else if (fortran && !makeEarlierModules())
      return false;
    std::optional<Translation> translation = source ? translate(*source, session) : std::nullopt;
    if (!translation)
      return !session.diagnostics.hasErrors();

    std::string output = outputFor(input);
    if (!checkOutput(input, output))
      return false;
    makeStemUnique(translation->unit.stem);
    std::optional<std::string> product = compile(*translation, output, session);
    if (!product || !writeDependencies(*source, session) ||
        (fortran && !recordModules(*fortran, session)))
      return false;
    products[&input] = *product;
    reporter.add(*translation);
    bool isFinal = line.stage == Stage::Object || line.stage == Stage::Assembly;
    return !isFinal || session.system.copy(*product, output);
  }

  /// The compiler gets the files that have no directives last, but a later file may use their
  /// modules.
  bool makeEarlierModules() {
    return llvm::all_of(std::exchange(plainFortran, {}), [&](const auto &entry) {
      return checkPlainCode(entry.first, session) && recordModules(entry.second, session);
    });
  }

  std::string outputFor(const Argument &input) const {
    std::string name = defaultOutput(input.first(), line.stage == Stage::Assembly ? ".s" : ".o");
    if (line.stage != Stage::Link)
      return line.output.value_or(name);
    // No such object is kept, but the compiler names coverage notes so.
    return line.output.value_or("a") + "-" + name;
  }

  /// The mistakes that the compiler would report if it saw this input.
  bool checkOutput(const Argument &input, const std::string &output) {
    if (line.output && llvm::sys::fs::equivalent(input.first(), *line.output))
      session.diagnostics.error({}, "the input '" + input.first() + "' is also the output");
    else if (line.output == output && llvm::count_if(line.arguments, isInput) > 1)
      session.diagnostics.error({}, "cannot use -o with -c or -S and several files");
    return !session.diagnostics.hasErrors();
  }

  /// Files that share a name must not overwrite each other under `--emit`.
  void makeStemUnique(std::string &stem) {
    std::string base = stem;
    for (unsigned number = 2; !stems.insert(stem).second; ++number)
      stem = base + "-" + std::to_string(number);
  }

  bool inputsRemain() const {
    return llvm::any_of(line.arguments, [&](const Argument &each) {
      return isInput(each) && !products.contains(&each);
    });
  }

  bool linksProgram() const {
    bool hasObjects = llvm::any_of(line.arguments, [](const Argument &each) {
      return isInput(each) ? each.language != Language::Header
                           : each.first().starts_with("-l") || each.first().starts_with("-Wl,");
    });
    return line.stage == Stage::Link && hasObjects && !line.has("-r");
  }

  Words remainingCommand() {
    Words words = session.options.launcher + Words{session.options.compiler};
    if (inputsRemain())
      words += session.addedFlags();
    for (const Argument &argument : line.arguments) {
      bool isForSources = argument.role == Role::Preprocessor || argument.role == Role::Dependency;
      if (argument.role == Role::OwnWarning || argument.role == Role::Language ||
          (isForSources && !products.empty() && !inputsRemain()))
        continue;
      auto product = products.find(&argument);
      if (product != products.end() && line.stage == Stage::Link)
        words += switchLanguage("") + Words{product->second};
      else if (product == products.end() && isInput(argument))
        words += switchLanguage(argument.forcedLanguage) + argument.words;
      else if (product == products.end())
        words += argument.words;
    }
    if (linksProgram())
      words += switchLanguage("") + runtimeLinkFlags(session);
    return words;
  }

  /// Each `-x` is written anew before the input that needs it: objects take the place of sources.
  Words switchLanguage(const std::string &language) {
    if (std::exchange(currentLanguage, language) == language)
      return {};
    return {"-x", language.empty() ? "none" : language};
  }

  Session &session;
  const CompilerLine &line;
  Reporter reporter;
  std::map<const Argument *, std::string> products;          ///< What we made of each input.
  std::vector<std::pair<Source, FortranInput>> plainFortran; ///< Whose modules have no record yet.
  std::set<std::string> stems;
  std::string standardInput; ///< A copy, if we have read it.
  std::string currentLanguage;
};

} // namespace

int run(const std::string &executable, const std::vector<std::string> &arguments) {
  llvm::Expected<Options> options = parseOptions(arguments);
  if (!options) {
    Diagnostics diagnostics(llvm::errs(), diagnosticOptions({}, {}));
    diagnostics.error({}, llvm::toString(options.takeError()));
    return 1;
  }
  if (options->showHelp || options->showVersion) {
    (options->showHelp ? printHelp : printVersion)(llvm::outs());
    return 0;
  }
  CompilerLine line = parseCompilerLine(options->compilerArguments);
  Diagnostics diagnostics(llvm::errs(), diagnosticOptions(*options, line));
  if (line.arguments.empty()) {
    diagnostics.error({}, "no input files; see 'hmppc --help'");
    return 1;
  }

  StringRef installation = llvm::sys::path::parent_path(llvm::sys::path::parent_path(executable));
  return withWorkspace(diagnostics, [&](const std::string &workspace) {
    System system(workspace, options->verbose, diagnostics);
    Session session(*options, line, installation.str(), system, diagnostics);
    return options->suggests ? suggest(session) : Build(session).run();
  });
}

} // namespace hmppc::driver
