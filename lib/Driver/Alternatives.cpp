#include "Alternatives.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Verify.h"
#include "hmppc/Lower/Lower.h"

#include <llvm/Support/FormatVariadic.h>

namespace hmppc::driver {

using namespace ir;

namespace {

/// Gives equal kernels one identity, so that each is printed and compiled once.
class KernelPool {
public:
  /// Gives a text that is equal only for entries that do the same.
  std::string share(Function &entry) {
    std::string identities;
    entry.body = rewriteStmts(entry.body, [&](const Stmt &stmt) -> Block {
      if (!stmt->is<Launch>())
        return {stmt};
      Launch launch = *stmt->as<Launch>();
      launch.kernel = kernels.try_emplace(textOf(*launch.kernel), launch.kernel).first->second;
      identities += llvm::formatv("{0} ", launch.kernel.get());
      return {makeStmt(launch, stmt->location)};
    });
    return identities + toString(entry);
  }

private:
  static std::string textOf(const Function &kernel) {
    std::string text = llvm::formatv("{0} {1}", kernel.residentBlocks, kernel.mostRegisters);
    for (const Parameter &parameter : kernel.parameters)
      text += " " + std::to_string(parameter.constantBytes);
    return text + toString(kernel);
  }

  std::map<std::string, std::shared_ptr<const Function>> kernels;
};

/// Whether the entry tests all that `other` takes for granted.
bool isGuarded(const schedule::ScheduledCode &other, const Planned &planned) {
  const size_t assumed = planned.code.assumptions.conditions.size();
  // With no safe version, the planner's schedule was found to need no assumption.
  auto isPlain = [](const schedule::NestPlan &nest) { return nest.variants.empty(); };
  return other.assumptions.conditions.size() <= assumed &&
         (assumed == 0 || planned.hasSafeVersion || llvm::all_of(other.schedule.nests, isPlain));
}

std::optional<Function> remake(Function entry, const Planned &planned,
                               const schedule::Choices &choices) {
  if (!planned.code.replan)
    return std::nullopt;
  const schedule::ScheduledCode code = planned.code.replan(choices);
  if (!isGuarded(code, planned))
    return std::nullopt;
  Diagnostics muted(llvm::nulls(), {});
  entry.body = lower::lowerForGpu(planned.function, code, muted);
  for (const Fallback &fallback : planned.fallbacks) {
    LoopIds ids(entry.body);
    entry.body = guard(fallback.unless, entry.body, clone(fallback.body, {}, ids));
  }
  verify(entry, "tune");
  if (!code.schedule.card.hasFlatAddresses && emit::findFlatPointer(entry))
    return std::nullopt;
  return entry;
}

} // namespace

std::vector<emit::Alternative> compileCandidates(const Function &entry, const Planned &planned) {
  KernelPool pool;
  Function first = entry;
  std::set<std::string> seen = {pool.share(first)};
  std::vector<emit::Alternative> alternatives;
  for (const schedule::Choices &choices : schedule::candidatesFor(planned.code.schedule)) {
    std::optional<Function> other = remake(entry, planned, choices);
    if (other && seen.insert(pool.share(*other)).second)
      alternatives.push_back({*other, schedule::toString(choices), choices.begin()->first});
  }
  return alternatives;
}

std::vector<emit::Alternative> compileWinners(const Function &entry, const Planned &planned,
                                              llvm::ArrayRef<ScheduleEntry> winners,
                                              const std::string &digest, Diagnostics &diagnostics) {
  if (winners.empty())
    return {};
  const Target dialect = planned.code.schedule.card.target;
  KernelPool pool;
  Function first = entry;
  const std::string plannedText = pool.share(first);
  std::vector<emit::Alternative> alternatives;
  for (const ScheduleEntry &winner : winners) {
    auto ignore = [&](const llvm::Twine &reason) {
      diagnostics.warn(Warning::StaleSchedule, winner.location,
                       "this entry is ignored: " + reason + "; tune it again, or remove the line");
    };
    if (winner.target != dialect)
      continue;
    if (winner.digest != digest) {
      ignore("'" + winner.codelet + "' has changed since it was tuned");
      continue;
    }
    if (winner.choices.empty())
      continue;
    if (const std::string misfit = findMisfit(winner.choices, planned.code.schedule);
        !misfit.empty()) {
      ignore(misfit);
      continue;
    }
    std::optional<Function> other = remake(entry, planned, winner.choices);
    if (!other || pool.share(*other) == plannedText) {
      ignore("its choices change nothing in '" + winner.codelet + "'");
      continue;
    }
    const std::string choices = schedule::toString(winner.choices);
    diagnostics.explain(entry.location, nameOf(dialect) + ": on " + winner.card +
                                            ", calls of the tuned size take '" + choices + "'");
    alternatives.push_back({*other, choices, 0, winner.card, winner.sizeClass});
  }
  return alternatives;
}

} // namespace hmppc::driver
