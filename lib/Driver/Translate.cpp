#include "Translate.h"

#include "ClangArguments.h"
#include "Targets.h"
#include "hmppc/IR/CallTree.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hmppc::driver {
namespace {

std::string subjectOf(const frontend::Codelet &codelet) {
  std::string kind = codelet.isRegion ? "region" : "codelet";
  return codelet.label.empty() ? "the " + kind : kind + " '" + codelet.label + "'";
}

void reportRefusal(Account &account, const Refusal &refusal, Session &session) {
  const std::string &subject = account.subject;
  const Location &location = refusal.location.isKnown() ? refusal.location : account.location;
  account.refusal = {location, refusal.reason};
  if (session.options.codeletsAreRequired)
    session.diagnostics.error(location, subject + " cannot be offloaded: " + refusal.reason +
                                            " [--codelet-required]");
  else
    session.diagnostics.warn(Warning::HostOnly, location,
                             subject + " stays on the host: " + refusal.reason);
}

/// How a schedule file names the next codelet of `unit`.
std::string scheduleNameFor(const std::string &label, const ir::Function &function,
                            const emit::Unit &unit) {
  const std::string plain = unit.stem + ":" + (label.empty() ? function.name : label);
  std::string name = plain;
  auto hasName = [&](const emit::CodeletCode &earlier) { return earlier.name == name; };
  for (int number = 2; llvm::any_of(unit.codelets, hasName); ++number)
    name = plain + ":" + std::to_string(number);
  return name;
}

PipelineOptions pipelineOptions(const std::string &name, const std::vector<Target> &targets,
                                const emit::Unit &unit, Session &session) {
  PipelineOptions options = session.options.pipeline;
  for (ScheduleEntry winner : session.winners) {
    if (winner.codelet != name || !llvm::is_contained(targets, winner.target))
      continue;
    winner.target = unit.dialectOf(winner.target);
    options.winners.push_back(std::move(winner));
  }
  options.mayReorderTerms = session.options.floatingPoint != FloatingPoint::Strict;
  options.isFast = session.options.floatingPoint == FloatingPoint::Fast;
  options.cards = cardsFor(targets, unit, session);
  return options;
}

/// Takes out the targets that cannot run the codelet, and says why.
void dropUnfitTargets(const frontend::Codelet &codelet, const CompiledCodelet &compiled,
                      std::vector<Target> &targets, const emit::Unit &unit, Session &session) {
  for (const auto &[dialect, refusal] : compiled.unfitDialects) {
    std::erase_if(targets,
                  [&, unfit = dialect](Target target) { return unit.dialectOf(target) == unfit; });
    const std::string message =
        subjectOf(codelet) + " has no version for " + nameOf(dialect).str() + ": " + refusal.reason;
    const Location &location = refusal.location.isKnown() ? refusal.location : codelet.location;
    if (session.options.codeletsAreRequired && compiled.code.gpuEntries.empty())
      session.diagnostics.error(location, message + " [--codelet-required]");
    else
      session.diagnostics.warn(Warning::HostOnly, location, message);
  }
}

std::optional<Refusal> findComparedParameters(llvm::ArrayRef<ir::ParameterUse> uses) {
  for (const ir::ParameterUse &use : uses)
    if (use.rowTestedAt)
      return Refusal{*use.rowTestedAt, "the address of a row of '" + use.parameter->name +
                                           "' is tested, but a device has the rows side by side; "
                                           "test a count, a flag or a subscript instead"};
  for (const ir::ParameterUse &use : uses)
    if (use.comparedWith)
      return Refusal{use.comparedAt, "'" + use.parameter->name + "' and '" +
                                         use.comparedWith->name +
                                         "' are taken to point into one array, but each gets a "
                                         "buffer of its own; pass a count or a flag instead"};
  return std::nullopt;
}

/// False if the codelet stays on the host, because nothing can tell the size of an array.
bool checkSizes(const frontend::Codelet &codelet, llvm::ArrayRef<ir::ParameterUse> uses,
                Account &account, Session &session) {
  const frontend::UnsizedArray *worst = nullptr;
  for (const frontend::UnsizedArray &array : codelet.unsized)
    if (!uses[array.parameter].footprint &&
        (!worst || (worst->mayBeSizedElsewhere && !array.mayBeSizedElsewhere)))
      worst = &array;
  if (!worst)
    return true;
  reportRefusal(account, worst->refusal, session);
  if (const Location &subscript = uses[worst->parameter].unboundedAt; subscript.isKnown())
    session.diagnostics.note(subscript, "no bound can be worked out for this subscript");
  return worst->mayBeSizedElsewhere;
}

void warnOfPromotions(const frontend::Codelet &codelet, Diagnostics &diagnostics) {
  for (const frontend::Promotion &promotion : codelet.promotions)
    diagnostics.warn(Warning::DoublePromotion, promotion.location,
                     promotion.cause + ", so this arithmetic on 'float' is done in double "
                                       "precision, which is slower on a GPU",
                     promotion.fixes);
}

/// Compiles a codelet and adds it to the unit, unless it stays on the host.
frontend::CodeletOutcome addCodelet(const frontend::Codelet &codelet, emit::Unit &unit,
                                    Account &account, Session &session) {
  if (session.options.codeletsAreOff)
    return {};
  if (const auto *refusal = std::get_if<Refusal>(&codelet.body)) {
    reportRefusal(account, *refusal, session);
    return {};
  }
  std::vector<Target> targets = targetsFor(codelet.targets, session);
  const auto &function = std::get<ir::Function>(codelet.body);
  const std::string name = scheduleNameFor(codelet.label, function, unit);
  std::variant<CompiledCodelet, Refusal> result = compileCodelet(
      function, pipelineOptions(name, targets, unit, session), session.diagnostics, llvm::outs());
  if (const auto *refusal = std::get_if<Refusal>(&result)) {
    reportRefusal(account, *refusal, session);
    return {};
  }
  auto &compiled = std::get<CompiledCodelet>(result);
  if (std::optional<Refusal> refusal = findComparedParameters(compiled.uses)) {
    reportRefusal(account, *refusal, session);
    return {};
  }
  if (!checkSizes(codelet, compiled.uses, account, session))
    return {};
  dropUnfitTargets(codelet, compiled, targets, unit, session);
  if (!compiled.code.gpuEntries.empty() && !compiled.prefersCpu)
    warnOfPromotions(codelet, session.diagnostics);
  if (compiled.prefersCpu && !codelet.sharesBuffers) {
    std::rotate(targets.begin(), targets.end() - 1, targets.end());
    session.diagnostics.explain(codelet.location, "no loop of this codelet is parallel, so it runs "
                                                  "on the CPU unless HMPP_TARGET names a device");
  } else if (compiled.code.hostLead) {
    session.diagnostics.explain(
        codelet.location, "at sizes where its serial work would outweigh the rest, a call runs on "
                          "the CPU unless HMPP_TARGET names a device");
  }
  emit::CodeletCode &code = compiled.code;
  code.symbol = unit.symbol + "_" + std::to_string(unit.codelets.size());
  code.name = name;
  code.targets = std::move(targets);
  account.symbol = code.symbol;
  account.schedules = std::move(compiled.schedules);
  unit.codelets.push_back(std::move(code));
  return {account.symbol, std::move(compiled.uses)};
}

bool asksForCompensation(const frontend::Codelet &codelet) {
  const auto *function = std::get_if<ir::Function>(&codelet.body);
  if (!function)
    return false;
  ir::Block code = function->body;
  for (const ir::Expr &call : ir::firstCalls(function->body))
    llvm::append_range(code, call->as<ir::Call>()->callee->body);
  bool asks = false;
  ir::walk(code, [&](const ir::Stmt &stmt) {
    const auto *loop = stmt->as<ir::For>();
    for (const ir::Request &request : loop ? loop->requests : std::vector<ir::Request>())
      if (const auto *parallel = request.as<ir::request::Parallel>())
        asks |= llvm::any_of(parallel->reductions, std::mem_fn(&ir::Reduction::isCompensated));
  });
  return asks;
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

/// Clang ignores the options for bit-fields, and the others would pack the runtime's own structs.
bool checkLayoutOptions(const Source &source, Session &session) {
  for (const char *option : {"-funsigned-bitfields", "-fno-signed-bitfields", "-fpack-struct",
                             "-fpack-struct=1", "-fpack-struct=2", "-fpack-struct=4"})
    if (session.line.has(option))
      session.diagnostics.error({}, "'" + source.path +
                                        "' has directives, which do not work under " + option +
                                        "; say it in the structs' own declarations");
  return !session.diagnostics.hasErrors();
}

std::unique_ptr<frontend::TranslationUnit> parse(const Source &source, Session &session) {
  const frontend::Defaults &defaults = session.options.defaults;
  if (const FortranInput *input = source.fortran) {
    // A name of Fortran has at most 63 characters.
    const std::string symbol = "hmpp_" + llvm::utohexstr(source.fingerprint, /*LowerCase=*/true);
    if (!checkFortranOptions(source.path, session) || !checkPlainCode(source, session))
      return nullptr;
    return fortran::parse(input->text, symbol, input->environment, defaults, session.diagnostics);
  }
  if (!checkLayoutOptions(source, session))
    return nullptr;
  Words arguments = clangArguments(*source.facts, session);
  if (!source.standIn.empty())
    arguments += {"-Xclang", "-remap-file", "-Xclang", source.path + ";" + source.standIn};
  std::unique_ptr<frontend::TranslationUnit> parsed =
      frontend::parseC(source.path, arguments, defaults, session.diagnostics);
  return !parsed || (parsed->isSuspect() && !checkPlainCode(source, session)) ? nullptr
                                                                              : std::move(parsed);
}

} // namespace

bool checkPlainCode(const Source &source, Session &session) {
  Captured result =
      session.system.capture(Words{session.options.compiler} + session.compileFlags() +
                             Words{"-w", "-fsyntax-only"} + source.asInput());
  if (result.status != 0) {
    llvm::errs() << result.errors;
    session.diagnostics.error({}, "cannot compile '" + source.path + "'");
  }
  return result.status == 0;
}

std::optional<Translation> translate(const Source &source, Session &session) {
  std::unique_ptr<frontend::TranslationUnit> parsed = parse(source, session);
  if (!parsed)
    return std::nullopt;

  Translation translation = {
      .unit = emptyUnitFor(source), .facts = source.facts, .fortran = source.fortran};
  translation.unit.nativeHeaders = session.options.nativeHeaders;
  describeTargets(translation.unit, session);
  translation.hasCompensatedSums = llvm::any_of(parsed->codelets(), asksForCompensation);
  std::vector<frontend::CodeletOutcome> outcomes;
  // What has been said so far is of no codelet in particular.
  session.diagnostics.takeRemarks();
  for (const frontend::Codelet &codelet : parsed->codelets()) {
    Account account{codelet.label, subjectOf(codelet), codelet.location};
    outcomes.push_back(addCodelet(codelet, translation.unit, account, session));
    account.remarks = session.diagnostics.takeRemarks();
    translation.accounts.push_back(std::move(account));
  }
  if (session.diagnostics.hasErrors())
    return std::nullopt;
  translation.host = parsed->rewriteHost(outcomes);
  (source.fortran ? translation.host.glue : translation.host.main) +=
      emit::hostSourceEnding(translation.unit);
  if (session.diagnostics.hasErrors())
    return std::nullopt;
  return translation;
}

} // namespace hmppc::driver
