#include "../Analyse.h"

#include "../Lines.h"
#include "Converter.h"
#include "hmppc/Support/Diagnostics.h"

#include <flang/Parser/parsing.h>
#include <llvm/Support/FileSystem.h>

namespace hmppc::fortran {
namespace {

/// Has flang read one source after another, with a line for each of ours.
class Reader {
public:
  explicit Reader(const Environment &environment) : environment(environment) {}

  /// Its tree is empty after a fault.
  parser::Parsing &read(const SourceText &source) {
    paths.push_back(environment.scratchFolder + "/source" + std::to_string(paths.size()));
    if (llvm::Error error = llvm::writeToOutput(paths.back(), [&](llvm::raw_ostream &out) {
          for (const Line &line : source.lines)
            out << codeOf(line.text, source, environment.dialect) << '\n';
          return llvm::Error::success();
        }))
      internalError(llvm::toString(std::move(error)));

    parser::Options options;
    options.isFixedForm = source.fixedColumns > 0;
    options.fixedFormColumns = source.fixedColumns;
    options.features = features;
    options.encoding = parser::Encoding::LATIN_1;
    parser::Parsing &parsing = parsings.emplace_back(cooked);
    parsing.Prescan(paths.back(), options);
    if (!parsing.messages().AnyFatalError())
      parsing.Parse(llvm::nulls());
    if (parsing.messages().AnyFatalError() || !parsing.consumedWholeFile())
      parsing.parseTree().reset();
    return parsing;
  }

  const Environment &environment;
  Fortran::common::LanguageFeatureControl features = gnuFeatures();
  parser::AllSources sources;
  parser::AllCookedSources cooked{sources};
  std::vector<std::string> paths;

private:
  static Fortran::common::LanguageFeatureControl gnuFeatures() {
    Fortran::common::LanguageFeatureControl control;
    control.Enable(Fortran::common::LanguageFeature::BackslashEscapes, false);
    control.Enable(Fortran::common::LanguageFeature::XOROperator);
    return control;
  }

  std::list<parser::Parsing> parsings;
};

Refusal syntaxErrorOf(parser::Parsing &parsing, const Converter &converter,
                      const Program &program) {
  auto at = [&](std::optional<Position> position) {
    return position ? program.locate(*position) : Location();
  };
  for (const parser::Message &message : parsing.messages().messages())
    if (message.IsFatal())
      return {at(converter.positionOf(message)), "flang cannot parse this: " + message.ToString()};
  return {at(converter.positionOf(parsing.finalRestingPlace())), "flang cannot parse this"};
}

} // namespace

Contents contentsOf(const SourceText &source, const Environment &environment) {
  Reader reader(environment);
  const std::optional<parser::Program> &tree = reader.read(source).parseTree();
  Contents contents;
  if (!tree)
    return contents;
  auto lineOf = [&](const char *character) {
    return reader.cooked.GetSourcePositionRange({character, 1})->first.trueLineNumber - 1U;
  };
  for (const parser::ProgramUnit &unit : tree->v) {
    const auto *module = parser::Unwrap<parser::Module>(unit);
    if (!module)
      continue;
    const auto &start = std::get<parser::Statement<parser::ModuleStmt>>(module->t);
    const auto &end = std::get<parser::Statement<parser::EndModuleStmt>>(module->t);
    contents.modules.push_back(
        {start.statement.v.ToString(), lineOf(start.source.begin()), lineOf(end.source.end() - 1)});
  }
  forEach<parser::UseStmt>(*tree, [&](const parser::UseStmt &use) {
    contents.usedModules.insert(use.moduleName.ToString());
  });
  for (const parser::ProgramUnit &unit : tree->v)
    if (const auto *submodule = parser::Unwrap<parser::Submodule>(unit)) {
      const auto &start = std::get<parser::Statement<parser::SubmoduleStmt>>(submodule->t);
      const auto &parent = std::get<parser::ParentIdentifier>(start.statement.t);
      contents.usedModules.insert(std::get<parser::Name>(parent.t).ToString());
    }
  return contents;
}

std::optional<Refusal> analyse(Program &program, const Environment &environment) {
  Reader reader(environment);
  Fortran::common::IntrinsicTypeDefaultKinds kinds;
  kinds.set_defaultIntegerKind(environment.dialect.integerBytes)
      .set_defaultLogicalKind(environment.dialect.integerBytes)
      .set_sizeIntegerKind(environment.dialect.integerBytes)
      .set_defaultRealKind(environment.dialect.realBytes)
      .set_doublePrecisionKind(environment.dialect.doubleBytes);
  reader.features.Enable(Fortran::common::LanguageFeature::DefaultSave,
                         environment.dialect.savesLocals);
  Fortran::common::LangOptions options;
  semantics::SemanticsContext context(kinds, reader.features, options, reader.cooked);
  context.set_intrinsicModuleDirectories({HMPPC_FLANG_MODULES})
      .set_moduleDirectory(environment.scratchFolder)
      // Nothing else may be taken for one of flang's own module files.
      .set_searchDirectories({});

  parser::Program whole{std::list<parser::ProgramUnit>()};
  for (const SourceText &source : program.sources) {
    parser::Parsing &parsing = reader.read(source);
    if (!parsing.parseTree())
      return syntaxErrorOf(parsing, Converter(program, reader.paths, context), program);
    whole.v.splice(whole.v.end(), parsing.parseTree()->v);
  }
  semantics::Semantics(context, whole).Perform();
  Converter(program, reader.paths, context).convert(whole);
  return std::nullopt;
}

} // namespace hmppc::fortran
