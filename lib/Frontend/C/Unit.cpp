#include "Unit.h"

#include "ActionCode.h"
#include "CodeletCode.h"
#include "Import.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

#include <set>

namespace hmppc::frontend {
namespace {

using directive::Sentinel;

class CUnit : public TranslationUnit {
public:
  const std::vector<Codelet> &codelets() const override { return imported; }
  bool isSuspect() const override { return hasErrorInUserCode; }

  HostSources rewriteHost(const std::vector<CodeletOutcome> &outcomes) const override {
    std::string prologue = hostPrologue.str();
    std::string epilogue = forwardingFunctions;
    for (auto [codelet, outcome] : llvm::zip_equal(defined, outcomes)) {
      prologue += "static const hmpprt_codelet " + descriptorName(codelet.label) + ";\n";
      epilogue += writeDescriptor(codelet, outcome);
    }
    // Two line ends, in case the user's text ends in a backslash.
    return {prologue + edited.main + "\n\n" + lineMarker(1, "<hmppc>") + shielded(epilogue),
            edited.included};
  }

  std::vector<Codelet> imported;
  std::vector<DefinedCodelet> defined;
  HostSources edited;
  std::string forwardingFunctions;
  llvm::StringSet<> macros;
  bool hasErrorInUserCode = false;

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

bool isInside(const PlacedDirective &placed, llvm::ArrayRef<const Outline::Function *> functions) {
  return llvm::any_of(functions, [&](const Outline::Function *function) {
    return function->bodyStart < placed.nextToken && placed.nextToken <= function->last;
  });
}

void report(const directive::Parsed &parsed, Diagnostics &diagnostics) {
  for (const std::optional<Refusal> &error : {parsed.syntaxError, parsed.unimplemented})
    if (error)
      diagnostics.error(error->location, error->reason);
  for (const directive::Name &target : parsed.retiredTargets)
    diagnostics.warn(Warning::RetiredTarget, target.location,
                     "the target '" + target.text + "' is retired, and is passed over");
}

/// Files may reach one header by different paths, and under macros that make it another program.
std::string digestOf(const Label &label, const ir::Function &function) {
  llvm::MD5 hash;
  if (label.location.isKnown())
    hash.update(llvm::sys::path::filename(*label.location.file));
  hash.update(std::to_string(label.location.line));
  hash.update(ir::toString(function));
  for (auto [index, formal] : llvm::enumerate(label.signature.formals)) {
    hash.update(" " + std::to_string(formal.elementBytes));
    if (std::optional<SizeFormula> size = label.sizeOf(index))
      hash.update(productOf(*size));
  }
  return hash.final().digest().str().str();
}

class UnitBuilder {
public:
  UnitBuilder(clang::ASTContext &context, const TokenLog &log, const Outline &outline,
              Diagnostics &diagnostics)
      : context(context), log(log), outline(outline), diagnostics(diagnostics) {}

  std::unique_ptr<TranslationUnit> run() {
    for (const PlacedDirective &placed : log.directives)
      if (placed.sentinel == Sentinel::Hmpp)
        report(placed.parsed, diagnostics);
    if (diagnostics.hasErrors())
      return nullptr;
    program = bindDirectives(log, outline, diagnostics);
    collectLoopDirectives();
    if (diagnostics.hasErrors())
      return nullptr;

    auto unit = std::make_unique<CUnit>();
    for (const Label &label : program.labels)
      if (label.signature.definition)
        addCodelet(label, *unit);
    SourceEditor editor(log);
    unit->forwardingFunctions = writeActions(program, log, outline, editor, diagnostics);
    unit->edited = editor.render(diagnostics);
    unit->hasErrorInUserCode = outline.hasErrorInUserCode;
    unit->macros = log.macroNames();
    return diagnostics.hasErrors() ? nullptr : std::move(unit);
  }

private:
  /// Outside codelets and their helpers, loop directives are harmless.
  void collectLoopDirectives() {
    std::vector<const Outline::Function *> offloaded;
    for (const Label &label : program.labels)
      if (label.signature.definition)
        llvm::append_range(offloaded, outline.withHelpers(*label.signature.definition));

    for (const PlacedDirective &placed : log.directives) {
      if (placed.sentinel != Sentinel::Hmppcg)
        continue;
      if (isInside(placed, offloaded)) {
        report(placed.parsed, diagnostics);
        for (const directive::LoopDirective &loop : placed.parsed.loops)
          loopDirectives.push_back({log.pragmas[placed.pragma].location, loop});
      } else if (const std::optional<Refusal> &error = placed.parsed.syntaxError) {
        diagnostics.warn(Warning::IgnoredDirective, error->location,
                         error->reason + "; this directive is in no codelet, and is ignored");
      }
    }
  }

  void addCodelet(const Label &label, CUnit &unit) {
    DefinedCodelet &defined = unit.defined.emplace_back(DefinedCodelet{.label = label});
    for (auto [index, formal] : llvm::enumerate(defined.label.signature.formals)) {
      if (formal.isArray && !formal.isUsed && !hasSize(label, index))
        formal.declaredSize = {{directive::tokenize("0", {})}};
      std::optional<SizeFormula> size = defined.label.sizeOf(index);
      defined.hasConstantSize.push_back(size && isConstant(*size));
    }
    Codelet &codelet = unit.imported.emplace_back(
        Codelet{label.name, label.location, label.targets, import(label, defined.hidden)});
    const auto *function = std::get_if<ir::Function>(&codelet.body);
    if (!function)
      return;
    defined.digest = digestOf(label, *function);

    std::optional<Refusal> unknownSize = findUnknownSize(label);
    if (!isCalledOnlyElsewhere(label) && unknownSize)
      codelet.body = *unknownSize;
    else if (!label.isInHeader() && unknownSize)
      codelet.doubt = {unknownSize->location,
                       unknownSize->reason +
                           ", without which only a callsite that states it is offloaded"};
  }

  /// The directives beside those callsites may give sizes.
  bool isCalledOnlyElsewhere(const Label &label) const {
    return !label.isConfinedToFile() && llvm::none_of(program.actions, [&](const Action &action) {
      return action.label == &label && action.is(directive::HostKind::Callsite);
    });
  }

  bool isConstant(const SizeFormula &size) const {
    return llvm::all_of(size.extents, [&](const directive::Tokens &extent) {
      return llvm::all_of(freeNames(extent), [&](const directive::Token *name) {
        return !size.formals.contains(name->text) &&
               outline.lookUp(name->text, log.tokens.size()).kind == Symbol::Kind::Constant;
      });
    });
  }

  bool hasSize(const Label &label, unsigned formal) const {
    return label.sizeOf(formal) ||
           program.anyActionGives(label, formal, [](const auto &p) { return !p.size.empty(); });
  }

  std::optional<Refusal> findUnknownSize(const Label &label) const {
    for (auto [index, formal] : llvm::enumerate(label.signature.formals))
      if (formal.isArray && formal.isUsed && !hasSize(label, index))
        return Refusal{formal.location, "the size of '" + formal.name +
                                            "' is not known; declare it as an array with all its "
                                            "extents, or add args[" +
                                            formal.name + "].size={...} to the codelet directive"};
    return std::nullopt;
  }

  std::optional<Refusal> findActionInHelper(const clang::FunctionDecl &definition) const {
    std::vector<const Outline::Function *> functions = outline.withHelpers(definition);
    for (const Action &action : program.actions)
      if (isInside(*action.placed, functions))
        return Refusal{action.directive().location,
                       "it calls a function that holds a host directive"};
    return std::nullopt;
  }

  std::variant<ir::Function, Refusal> import(const Label &label, std::vector<Parameter> &hidden) {
    const clang::FunctionDecl &definition = *label.signature.definition;
    if (std::optional<Refusal> error = outline.errorBehind(definition))
      return Refusal{error->location, "Clang cannot compile it: " + error->reason};
    std::variant<ImportedCodelet, Refusal> result =
        importCodelet(definition, context, loopDirectives, diagnostics);
    if (const auto *refusal = std::get_if<Refusal>(&result))
      return *refusal;
    for (const std::optional<Refusal> &refusal :
         {label.signature.refusal, findActionInHelper(definition)})
      if (refusal)
        return *refusal;

    auto &[function, variables] = std::get<ImportedCodelet>(result);
    std::vector<Parameter> parameters;
    for (auto [variable, parameter] : llvm::zip_equal(
             variables, llvm::drop_begin(function.parameters, label.signature.formals.size()))) {
      std::variant<Parameter, Refusal> made =
          hiddenParameter(*variable, parameter.variable->type->isPointer());
      if (const auto *refusal = std::get_if<Refusal>(&made))
        return *refusal;
      parameters.push_back(std::get<Parameter>(std::move(made)));
    }
    hidden = std::move(parameters);
    return std::move(function);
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
                                          const Outline &outline, Diagnostics &diagnostics) {
  return UnitBuilder(context, log, outline, diagnostics).run();
}

} // namespace hmppc::frontend
