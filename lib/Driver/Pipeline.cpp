#include "hmppc/Driver/Pipeline.h"

#include "Alternatives.h"
#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/Analysis/Effects.h"
#include "hmppc/Analysis/ParameterUses.h"
#include "hmppc/Analysis/Provenance.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallTree.h"
#include "hmppc/IR/External.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Verify.h"
#include "hmppc/Lower/Lower.h"
#include "hmppc/Schedule/Constants.h"
#include "hmppc/Schedule/Cooperation.h"
#include "hmppc/Schedule/HostLead.h"
#include "hmppc/Transform/Atomics.h"
#include "hmppc/Transform/Cooperation.h"
#include "hmppc/Transform/Externals.h"
#include "hmppc/Transform/LastValues.h"
#include "hmppc/Transform/Normalise.h"
#include "hmppc/Transform/Offsets.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace hmppc::driver {

using namespace ir;

namespace {

constexpr llvm::StringLiteral passes[] = {"import", "inline", "normalise", "schedule", "lower"};

/// A GPU's thread has no stack on which a helper could make an array of unknown size.
std::optional<Refusal> findUnfitHelper(const std::vector<Expr> &calls) {
  for (const Expr &call : calls)
    if (const Function &helper = *call->as<Call>()->callee;
        analysis::declaresLargeVariable(helper.body))
      return Refusal{call->location, "'" + helper.name +
                                         "' declares an array that is too large for a thread of a "
                                         "GPU; call it in a statement of its own"};
  return std::nullopt;
}

/// A helper that is not inlined runs as written, within one thread.
void warnOfHelperDirectives(const std::vector<Expr> &calls, Diagnostics &diagnostics) {
  for (const Expr &call : calls) {
    const Function &helper = *call->as<Call>()->callee;
    walk(helper.body, [&](const Stmt &stmt) {
      const auto *loop = stmt->as<For>();
      for (const Request &request : loop ? loop->requests : std::vector<Request>())
        if (!request.as<request::NoParallel>())
          diagnostics.warn(Warning::IgnoredDirective, request.location,
                           "this directive is not applied: '" + helper.name +
                               "' is called within an expression; assign its value to a variable");
    });
  }
}

bool isSerialThroughout(const Function &gpuEntry) {
  bool hasLoop = false;
  bool hasThreads = false;
  walk(gpuEntry.body, [&](const Stmt &stmt) {
    if (const auto *launch = stmt->as<Launch>()) {
      hasLoop |= contains<For, While>(launch->kernel->body);
      hasThreads |= launch->kernel->blockShape != std::array<int64_t, 3>{1, 1, 1} ||
                    llvm::any_of(launch->blocks,
                                 [](const Expr &blocks) { return constantValue(blocks) != 1; });
    }
  });
  return hasLoop && !hasThreads && !findHostCall(gpuEntry.body);
}

class Pipeline {
public:
  Pipeline(const PipelineOptions &options, Diagnostics &diagnostics, llvm::raw_ostream &listing)
      : options(options), diagnostics(diagnostics), listing(listing) {}

  Function inlineInto(Function function) const {
    finish("import", function);
    transform::inlineHelpers(function);
    transform::resolveAtomics(function, options.mayReorderTerms, diagnostics);
    transform::dropUnfitDirectives(function, diagnostics);
    finish("inline", function);
    return function;
  }

  Function normalise(Function function) const {
    transform::normaliseLoops(function);
    // The first round frees the arrays that only pointers named, for the second to privatise.
    for (int round = 0; round < 2; ++round) {
      transform::separateMembers(function);
      transform::closeInductions(function);
      transform::removeDeadCode(function);
      transform::privatise(function);
      transform::narrowScopes(function);
      transform::forwardCopies(function);
      if (round == 0)
        transform::nameBuffers(function);
      transform::foldTableRows(function);
    }
    transform::removeDeadCode(function);
    function.body = transform::keepUntouchedSeeds(function.body);
    transform::placeNativeCalls(function, options.mayReorderTerms);
    finish("normalise", function);
    return function;
  }

  /// The entry function for `target`. If its schedule rests on assumptions, it tests them and keeps
  /// a version that needs none.
  Function compile(Function function, Target target) {
    if (target != Target::Cpu)
      transform::measureArrays(function);
    schedule::ScheduledCode code =
        schedule::scheduleCodelet(function, schedulerOptions(target, {}), diagnostics);
    Function entry = lowerEntry(function, code, target);
    if (!code.assumptions.conditions.empty())
      addSafeVersion(entry, function, code, target);
    finish("lower", entry, target);
    return entry;
  }

  std::variant<Function, Refusal> compileForCard(const Function &inlined,
                                                 const Function &normalised,
                                                 const schedule::Card &card,
                                                 std::vector<ParameterUse> &uses) {
    Function entry = contains<Set, Mark>(inlined.body)
                         ? compileWithBlockDirectives(inlined, card.target, uses)
                         : compile(normalised, card.target);
    if (auto refusal = emit::findMissingFunction(entry, card.target))
      return *refusal;
    if (card.hasFlatAddresses || !emit::findFlatPointer(entry))
      return entry;
    entry = compileWithOffsets(inlined, card.target);
    if (auto refusal = emit::findFlatPointer(entry))
      return *refusal;
    return entry;
  }

  Planned planned; ///< Of the latest entry.

private:
  /// The GPU's entry for a codelet with directives that stand among its statements. Where they rest
  /// on conditions, a version without them serves otherwise.
  Function compileWithBlockDirectives(const Function &inlined, Target target,
                                      std::vector<ParameterUse> &uses) {
    Function plain = normalise(transform::sequentialMeaning(inlined));
    Function asked = plain;
    bool cooperates = transform::asksForCooperation(inlined.body, target);
    if (cooperates)
      asked = normalise(transform::meaningOnGpu(inlined, target));
    if (contains<Set>(inlined.body))
      analysis::addUsesOf(asked, uses);
    schedule::ConstantPlan constants = schedule::planConstants(inlined, uses, target, diagnostics);
    std::vector<Expr> conditions = constants.conditions;
    std::optional<Function> entry;
    if (cooperates)
      entry = compileCooperation(constants.appliedTo(asked), plain, target, conditions);
    if (!entry)
      entry = compile(constants.appliedTo(plain), target);
    entry->parameters = plain.parameters;
    if (conditions.empty())
      return *entry;

    Expr holds = allOf(conditions);
    diagnostics.explain(plain.location,
                        nameOf(target) + ": the directives need '" + toString(holds) +
                            "', which each call tests; plain code serves otherwise");
    Diagnostics muted(llvm::nulls(), {});
    LoopIds ids(entry->body);
    plain.body = clone(plain.body, {}, ids);
    addFallback(*entry,
                {holds, Pipeline(options, muted, llvm::nulls()).compile(plain, target).body});
    verify(*entry, "lower");
    return *entry;
  }

  /// For a codelet whose pointers the target cannot express.
  Function compileWithOffsets(const Function &inlined, Target target) {
    diagnostics.explain(inlined.location,
                        nameOf(target) +
                            ": that plan has pointers which this target cannot express, "
                            "so the codelet is planned again with offsets in their place");
    Function function = normalise(transform::sequentialMeaning(inlined));
    transform::pointersAsOffsets(function);
    return compile(normalise(function), target);
  }

  std::optional<Function> compileCooperation(Function function, const Function &plain,
                                             Target target, std::vector<Expr> &conditions) {
    std::set<LoopId> independent = analysis::independentLoops(plain, options.mayReorderTerms);
    transform::claimParallel(function, independent, options.mayReorderTerms);
    schedule::SchedulerOptions forGpu = schedulerOptions(target, {});
    schedule::ScheduledCode code = schedule::scheduleCodelet(function, forGpu, diagnostics);
    if (auto refusal =
            schedule::planCooperation(code, function, independent, forGpu, diagnostics)) {
      analysis::warnOfSequentialMeaning(*refusal, diagnostics);
      return std::nullopt;
    }
    // The threads count on the block that they have.
    code.replan = nullptr;
    llvm::append_range(conditions, code.assumptions.conditions);
    Function entry = lowerEntry(function, code, target);
    finish("lower", entry, target);
    return entry;
  }

  Function lowerEntry(const Function &function, const schedule::ScheduledCode &code,
                      Target target) {
    planned = {function, code};
    Function entry = function;
    entry.body = code.body;
    finish("schedule", entry, target);
    print(function, target, code.schedule);
    entry.body = lower(function, code, target, diagnostics);
    return entry;
  }

  schedule::SchedulerOptions schedulerOptions(Target target, analysis::Trust trust) const {
    auto card = llvm::find_if(options.cards,
                              [&](const schedule::Card &each) { return each.target == target; });
    return {target,
            options.automatic,
            trust,
            options.mayReorderTerms,
            card == options.cards.end() ? schedule::Card() : *card,
            options.isFast};
  }

  void addSafeVersion(Function &entry, Function function, const schedule::ScheduledCode &fast,
                      Target target) {
    Diagnostics muted(llvm::nulls(), {});
    LoopIds ids(entry.body);
    function.body = clone(function.body, {}, ids);
    // Without the assumptions, a directive that was found wrong might look merely unprovable.
    analysis::Trust trust{.inParameters = false,
                          .inDirectives = !fast.assumptions.hasWrongDirective};
    schedule::ScheduledCode safe =
        schedule::scheduleCodelet(function, schedulerOptions(target, trust), muted);
    if (textOf(function, safe) == textOf(function, fast))
      return;
    Expr holds = allOf(fast.assumptions.conditions);
    diagnostics.explain(function.location,
                        nameOf(target) + ": this schedule needs '" + toString(holds) +
                            "', which each call tests; a slower one serves otherwise");
    addFallback(entry, {holds, lower(function, safe, target, muted)});
    planned.hasSafeVersion = true;
  }

  void addFallback(Function &entry, const Fallback &fallback) {
    entry.body = guard(fallback.unless, entry.body, fallback.body);
    planned.fallbacks.push_back(fallback);
  }

  /// Equal only for the same plans for the same code, whatever the ids of its loops.
  static std::string textOf(Function function, const schedule::ScheduledCode &code) {
    LoopIds fresh({});
    function.body = clone(code.body, {}, fresh);
    std::string text = toString(function) + toString(code.schedule);
    // The plans name their loops only by counter.
    walk(code.body, [&](const Stmt &stmt) {
      text += code.schedule.nestAt(stmt) ? 'N' : code.schedule.innerPlanOf(stmt) ? 'I' : '.';
    });
    return text;
  }

  static Block lower(const Function &function, const schedule::ScheduledCode &code, Target target,
                     Diagnostics &diagnostics) {
    return target == Target::Cpu ? lower::lowerForCpu(function, code)
                                 : lower::lowerForGpu(function, code, diagnostics);
  }

  void print(const Function &function, Target target, const schedule::Schedule &schedule) const {
    if (options.printSchedule)
      listing << "schedule of " << function.name << " for " << nameOf(target) << '\n'
              << toString(schedule);
  }

  void finish(llvm::StringRef pass, const Function &function,
              std::optional<Target> target = {}) const {
    if (llvm::is_contained(options.dumpAfter, pass))
      listing << "// after " << pass << (target ? " for " + nameOf(*target).str() : "") << '\n'
              << toString(function);
    verify(function, pass);
  }

  const PipelineOptions &options;
  Diagnostics &diagnostics;
  llvm::raw_ostream &listing;
};

/// Of all that decides which nests a codelet has, but for its place in its file.
std::string digestOf(const Function &normalised, const PipelineOptions &options) {
  const std::string text = toString(normalised) + (options.automatic ? "" : "--no-auto") +
                           (options.mayReorderTerms ? "" : "--fp=strict");
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true, /*Width=*/16);
}

} // namespace

llvm::ArrayRef<llvm::StringLiteral> passNames() {
  return passes;
}

std::variant<CompiledCodelet, Refusal> compileCodelet(const Function &codelet,
                                                      const PipelineOptions &options,
                                                      Diagnostics &diagnostics,
                                                      llvm::raw_ostream &listing) {
  if (auto refusal = transform::checkInlining(codelet))
    return *refusal;
  Pipeline pipeline(options, diagnostics, listing);
  Function inlined = pipeline.inlineInto(codelet);
  if (auto refusal = transform::resolvePlans(inlined))
    return *refusal;
  Function function = pipeline.normalise(transform::meaningOnCpu(inlined));
  std::vector<Expr> calls = firstCalls(function.body);
  warnOfHelperDirectives(calls, diagnostics);
  CompiledCodelet compiled{.uses = analysis::parameterUses(function)};
  if (auto refusal = options.cards.empty() ? std::nullopt : findUnfitHelper(calls))
    return *refusal;
  emit::CodeletCode &code = compiled.code;
  code.digest = digestOf(function, options);
  code.provenance = analysis::provenanceOf(function, codelet, options.mayReorderTerms);
  for (const schedule::Card &card : options.cards) {
    auto entry = pipeline.compileForCard(inlined, function, card, compiled.uses);
    if (const auto *refusal = std::get_if<Refusal>(&entry)) {
      compiled.unfitDialects.emplace(card.target, *refusal);
      continue;
    }
    const Function &made = code.gpuEntries[card.target] = std::get<Function>(entry);
    compiled.schedules.emplace(card.target, pipeline.planned.code);
    if (options.automatic && code.gpuEntries.size() == 1 && !contains<Set, Mark>(inlined.body))
      code.hostLead = schedule::estimateHostLead(pipeline.planned.function, pipeline.planned.code);
    code.alternatives[card.target] =
        options.buildsCandidates
            ? compileCandidates(made, pipeline.planned)
            : compileWinners(made, pipeline.planned, options.winners, code.digest, diagnostics);
  }
  compiled.prefersCpu = options.automatic && !code.gpuEntries.empty() &&
                        llvm::all_of(llvm::make_second_range(code.gpuEntries), isSerialThroughout);
  code.cpuEntry = pipeline.compile(function, Target::Cpu);
  for (auto [parameter, use] : llvm::zip(code.cpuEntry.parameters, compiled.uses)) {
    parameter.isRestrict = parameter.variable->type->isPointer();
    parameter.isReadOnly = parameter.isRestrict && !use.isWritten;
  }
  return compiled;
}

} // namespace hmppc::driver
