#include "Alternatives.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Walk.h"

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

} // namespace

std::vector<emit::Alternative> compileCandidates(const Function &planned,
                                                 const schedule::Schedule &schedule,
                                                 CompileWith compileWith) {
  KernelPool pool;
  Function first = planned;
  std::set<std::string> seen = {pool.share(first)};
  std::vector<emit::Alternative> alternatives;
  for (const schedule::Choices &choices : schedule::candidatesFor(schedule)) {
    auto compiled = compileWith(choices);
    auto *entry = std::get_if<Function>(&compiled);
    if (entry && seen.insert(pool.share(*entry)).second)
      alternatives.push_back({*entry, schedule::toString(choices), choices.begin()->first});
  }
  return alternatives;
}

std::vector<emit::Alternative> compileWinners(const Function &planned,
                                              llvm::ArrayRef<ScheduleEntry> entries,
                                              const std::string &digest, Target dialect,
                                              CompileWith compileWith, Diagnostics &diagnostics) {
  if (entries.empty())
    return {};
  KernelPool pool;
  Function first = planned;
  const std::string plannedText = pool.share(first);
  std::vector<emit::Alternative> alternatives;
  for (const ScheduleEntry &winner : entries) {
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
    auto compiled = compileWith(winner.choices);
    auto *entry = std::get_if<Function>(&compiled);
    if (!entry || pool.share(*entry) == plannedText) {
      ignore("its choices change nothing in '" + winner.codelet + "'");
      continue;
    }
    diagnostics.explain(planned.location, nameOf(dialect) + ": on " + winner.card +
                                              ", calls of the tuned size take '" +
                                              schedule::toString(winner.choices) + "'");
    alternatives.push_back(
        {*entry, schedule::toString(winner.choices), 0, winner.card, winner.sizeClass});
  }
  return alternatives;
}

} // namespace hmppc::driver
