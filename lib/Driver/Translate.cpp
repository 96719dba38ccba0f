#include "Translate.h"

#include "ClangArguments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

bool runsKernels(Target target) {
  return target == Target::Cuda || target == Target::Emulator;
}

/// The targets to build, in the order to try them.
std::vector<Target> targetsOf(const frontend::Codelet &codelet, Session &session) {
  bool isOverridden = !session.options.targets.empty();
  std::vector<Target> wanted = isOverridden ? session.options.targets : codelet.targets;
  if (wanted.empty())
    wanted = {Target::Cuda};

  std::vector<Target> targets;
  for (Target target : wanted) {
    if (target == Target::OpenCl || target == Target::Hip)
      session.diagnostics.remark(isOverridden ? Location{} : codelet.location,
                                 "target '" + nameOf(target) +
                                     "' is not implemented yet, and is passed over");
    else if (target != Target::Cpu && !llvm::is_contained(targets, target))
      targets.push_back(target);
  }
  targets.push_back(Target::Cpu);
  return targets;
}

void reportRefusal(const frontend::Codelet &codelet, const Refusal &refusal, Session &session) {
  std::string subject = codelet.label.empty() ? "the codelet" : "codelet '" + codelet.label + "'";
  const Location &location = refusal.location.isKnown() ? refusal.location : codelet.location;
  if (session.options.codeletsAreRequired)
    session.diagnostics.error(location, subject + " cannot be offloaded: " + refusal.reason +
                                            " [--codelet-required]");
  else
    session.diagnostics.warn(Warning::HostOnly, location,
                             subject + " stays on the host: " + refusal.reason);
}

/// Compiles a codelet and adds it to the unit, unless it stays on the host.
frontend::CodeletOutcome addCodelet(const frontend::Codelet &codelet, emit::Unit &unit,
                                    Session &session) {
  if (session.options.codeletsAreOff)
    return {};
  if (const auto *refusal = std::get_if<Refusal>(&codelet.body)) {
    reportRefusal(codelet, *refusal, session);
    return {};
  }
  if (codelet.doubt)
    reportRefusal(codelet, *codelet.doubt, session);
  std::vector<Target> targets = targetsOf(codelet, session);
  std::variant<CompiledCodelet, Refusal> result =
      compileCodelet(std::get<ir::Function>(codelet.body), llvm::any_of(targets, runsKernels),
                     session.options.pipeline, session.diagnostics, llvm::outs());
  if (const auto *refusal = std::get_if<Refusal>(&result)) {
    reportRefusal(codelet, *refusal, session);
    return {};
  }
  auto &compiled = std::get<CompiledCodelet>(result);
  std::string symbol = unit.symbol + "_" + std::to_string(unit.codelets.size());
  unit.codelets.push_back(
      {symbol, std::move(targets), std::move(compiled.cpuEntry), std::move(compiled.gpuEntry)});
  return {symbol, std::move(compiled.uses)};
}

/// The stem ends up in C names, `#include` lines, assembly and nvcc's own shell commands.
emit::Unit emptyUnitFor(const Source &source) {
  std::string name = llvm::sys::path::stem(source.path).str();
  auto replace = [&](auto isKept) {
    std::string text = name;
    std::replace_if(text.begin(), text.end(), std::not_fn(isKept), '_');
    return text;
  };
  std::string stem = replace([](char c) { return llvm::isAlnum(c) || c == '-' || c == '.'; });
  if (stem.empty() || stem.front() == '-')
    stem.insert(0, "_");
  return {.sourceName = source.path,
          .stem = stem,
          .symbol = "hmpp_" + replace(llvm::isAlnum) + "_" +
                    llvm::utohexstr(source.fingerprint, /*LowerCase=*/true)};
}

/// A mistake in the C itself is best reported on the user's text, before we add any of ours.
bool checkPlainCode(const Source &source, Session &session) {
  Captured result =
      session.system.capture(Words{session.options.compiler} + session.compileFlags() +
                             Words{"-w", "-fsyntax-only", "-x", "c", source.path});
  if (result.status != 0) {
    llvm::errs() << result.errors;
    session.diagnostics.error({}, "cannot compile '" + source.path + "'");
  }
  return result.status == 0;
}

} // namespace

std::optional<Translation> translate(const Source &source, Session &session) {
  const CompilerFacts *facts = session.compilerFacts();
  if (!facts)
    return std::nullopt;
  std::unique_ptr<frontend::TranslationUnit> parsed =
      frontend::parseC(source.path, clangArguments(*facts, session), session.diagnostics);
  if (!parsed || (parsed->isSuspect() && !checkPlainCode(source, session)))
    return std::nullopt;

  Translation translation = {.unit = emptyUnitFor(source)};
  std::vector<frontend::CodeletOutcome> outcomes;
  for (const frontend::Codelet &codelet : parsed->codelets())
    outcomes.push_back(addCodelet(codelet, translation.unit, session));
  if (session.diagnostics.hasErrors())
    return std::nullopt;
  translation.host = parsed->rewriteHost(outcomes);
  if (session.diagnostics.hasErrors())
    return std::nullopt;
  return translation;
}

bool hasTarget(const emit::Unit &unit, Target target) {
  return llvm::any_of(unit.codelets, [&](const emit::CodeletCode &codelet) {
    return llvm::is_contained(codelet.targets, target);
  });
}

void removeTarget(emit::Unit &unit, Target target) {
  for (emit::CodeletCode &codelet : unit.codelets) {
    std::erase(codelet.targets, target);
    if (llvm::none_of(codelet.targets, runsKernels))
      codelet.gpuEntry.reset();
  }
}

} // namespace hmppc::driver
