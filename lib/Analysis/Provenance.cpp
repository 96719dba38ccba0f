#include "hmppc/Analysis/Provenance.h"

#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

void addLine(std::vector<Location> &lines, const Location &location) {
  auto isSame = [&](const Location &known) { return known.line == location.line; };
  if (location.isKnown() && llvm::none_of(lines, isSame))
    lines.push_back(location);
}

struct TrustedLoop {
  Location directive;
  VariableSet written;
};

std::vector<TrustedLoop> trustedLoopsOf(const Function &function, const PointsTo &pointsTo,
                                        bool mayReorderTerms) {
  std::optional<std::set<LoopId>> proved;
  std::vector<TrustedLoop> trusted;
  walk(function.body, [&](const Stmt &stmt) {
    if (!stmt->is<For>())
      return;
    for (const Request &request : loopOf(stmt).requests) {
      const bool isClaim = request.parallelClauses() != nullptr;
      if (isClaim && !proved)
        proved = independentLoops(function, mayReorderTerms);
      if (isClaim ? !proved->contains(loopOf(stmt).id) : request.unchecked)
        trusted.push_back({request.location, pointsTo.objectsWritten({stmt})});
    }
  });
  return trusted;
}

} // namespace

std::vector<Provenance> provenanceOf(const Function &function, const Function &imported,
                                     bool mayReorderTerms) {
  const PointsTo pointsTo(function);
  std::map<Variable, Provenance> byObject; // The result is under null.
  walk(imported.body, [&](const Stmt &stmt) {
    if (const auto *exit = stmt->as<Return>(); exit && exit->value && !exit->isStandIn)
      addLine(byObject[nullptr].stores, stmt->location);
  });
  walk(function.body, [&](const Stmt &stmt) {
    if (stmt->is<Assign>() || stmt->is<Evaluate>())
      for (const Variable &object : pointsTo.objectsWritten({stmt}))
        addLine(byObject[object].stores, stmt->location);
  });

  const std::vector<TrustedLoop> trusted = trustedLoopsOf(function, pointsTo, mayReorderTerms);
  std::vector<Provenance> all;
  auto add = [&](const Variable &object) {
    Provenance &provenance = all.emplace_back(byObject[object]);
    auto writesIt = [&](const TrustedLoop &loop) { return loop.written.contains(object); };
    // Where none writes it, any may have spoilt what it is made from.
    const bool isWrittenByOne = llvm::any_of(trusted, writesIt);
    for (const TrustedLoop &loop : trusted)
      if (!provenance.stores.empty() && (!isWrittenByOne || writesIt(loop)))
        addLine(provenance.trustedDirectives, loop.directive);
  };
  for (const Parameter &parameter : function.parameters)
    add(parameter.variable);
  add(nullptr);
  return all;
}

} // namespace hmppc::analysis
