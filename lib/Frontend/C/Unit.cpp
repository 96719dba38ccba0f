#include "Unit.h"

#include "ActionCode.h"
#include "Definitions.h"
#include "Describe.h"
#include "GroupCode.h"
#include "Mistakes.h"
#include "OpenMp.h"
#include "hmppc/Frontend/Reports.h"

#include <clang/Basic/LangOptions.h>

#include <set>

namespace hmppc::frontend {
namespace {

using directive::Sentinel;

class CUnit : public TranslationUnit {
public:
  const std::vector<Codelet> &codelets() const override { return imported; }
  bool isSuspect() const override { return hasErrorInUserCode; }

  HostSources rewriteHost(const std::vector<CodeletOutcome> &outcomes) const override {
    std::string prologue = (hostPrologue + describePrologue + (isCxx ? cxxPrologue : "")).str();
    std::string epilogue = forwardersAndGroups;
    for (auto [codelet, outcome] : llvm::zip_first(defined, outcomes)) {
      prologue += declareDescriptor(codelet.label);
      epilogue += writeDescriptor(codelet, outcome);
    }
    // Two line ends, in case the user's text ends in a backslash.
    return {prologue + edited.main + "\n\n" + lineMarker(1, "<hmppc>") + shielded(epilogue),
            edited.included};
  }

  std::vector<Codelet> imported; ///< One for each that is defined, and then the unfit.
  std::vector<DefinedCodelet> defined;
  HostSources edited;
  std::string forwardersAndGroups;
  llvm::StringSet<> macros;
  bool hasErrorInUserCode = false;
  bool isCxx = false;

private:
  /// Keeps the user's macros and warning options away from generated text.
  std::string shielded(const std::string &text) const {
    std::string shield = "#pragma GCC diagnostic ignored \"-Wcast-qual\"\n"
                         "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n";
    std::set<std::string> undefined;
    for (const directive::Token &token : directive::tokenize(text, {}))
      if (macros.contains(token.text) && undefined.insert(token.text).second)
        shield += "#undef " + token.text + "\n";
    return shield + text;
  }
};

class UnitBuilder {
public:
  UnitBuilder(clang::ASTContext &context, const TokenLog &log, const Outline &outline,
              Diagnostics &diagnostics)
      : context(context), log(log), outline(outline), diagnostics(diagnostics) {}

  std::unique_ptr<TranslationUnit> run(const Defaults &defaults) {
    for (const PlacedDirective &placed : log.directives) {
      if (placed.sentinel == Sentinel::Hmpp)
        report(placed.parsed, diagnostics);
      if (const std::optional<directive::Name> &form = placed.parsed.fortranForm)
        diagnostics.error(form->location, form->text + " is only for Fortran");
    }
    if (diagnostics.hasErrors())
      return nullptr;
    program = bindDirectives(log, outline, defaults, diagnostics);
    collectLoopDirectives();
    if (diagnostics.hasErrors())
      return nullptr;
    warnOfMistakes(program, log, outline, diagnostics);

    auto unit = std::make_unique<CUnit>();
    for (const Label &label : program.labels) {
      if (!label.isDefinedHere())
        continue;
      Definition definition =
          importDefinition(label, program, loopDirectives, context, log, outline, diagnostics);
      if (std::optional<Refusal> refusal = findOrphanedOpenMp(label, log, outline))
        definition.imported.body = *refusal;
      unit->imported.push_back(std::move(definition.imported));
      unit->defined.push_back(std::move(definition.defined));
    }
    llvm::append_range(unit->imported, program.unfit);
    unit->isCxx = log.language().CPlusPlus;
    SourceEditor editor(log);
    unit->forwardersAndGroups = writeActions(program, log, outline, editor, diagnostics) +
                                writeGroups(program, log, outline);
    unit->edited = editor.render(diagnostics);
    unit->hasErrorInUserCode = outline.hasErrorInUserCode;
    unit->macros = log.macroNames();
    return diagnostics.hasErrors() ? nullptr : std::move(unit);
  }

private:
  /// Outside codelets, regions and their helpers, loop directives are harmless. Only `native`
  /// reaches into them from there.
  void collectLoopDirectives() {
    OffloadedCode offloaded;
    for (const Label &label : program.labels)
      offloaded.add(label, outline);

    for (const PlacedDirective &placed : log.directives) {
      if (placed.sentinel != Sentinel::Hmppcg)
        continue;
      auto isNative = [](const directive::LoopDirective &loop) {
        return std::holds_alternative<directive::Native>(loop.what);
      };
      if (offloaded.contains(placed) || llvm::any_of(placed.parsed.loops, isNative)) {
        report(placed.parsed, diagnostics);
        for (const directive::LoopDirective &loop : placed.parsed.loops)
          loopDirectives.push_back({log.pragmas[placed.pragma].location, loop});
      } else if (const std::optional<Refusal> &error = placed.parsed.syntaxError) {
        diagnostics.warn(Warning::IgnoredDirective, error->location,
                         error->reason + "; this directive is in no codelet, and is ignored");
      }
    }
  }

  clang::ASTContext &context;
  const TokenLog &log;
  const Outline &outline;
  Diagnostics &diagnostics;
  HostProgram program;
  std::vector<PlacedLoopDirective> loopDirectives;
};

} // namespace

std::unique_ptr<TranslationUnit> makeUnit(clang::ASTContext &context, const TokenLog &log,
                                          const Outline &outline, const Defaults &defaults,
                                          Diagnostics &diagnostics) {
  return UnitBuilder(context, log, outline, diagnostics).run(defaults);
}

} // namespace hmppc::frontend
