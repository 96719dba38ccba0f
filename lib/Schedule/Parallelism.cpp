#include "Parallelism.h"

#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Asker;

bool isShort(const For &loop) {
  constexpr int64_t fewestWorthwhile = 8;
  return constantTripCount(loop).value_or(fewestWorthwhile) < fewestWorthwhile;
}

namespace {

/// Those that directives name; or, if none speaks of the band, those that the planner can prove.
std::vector<Reduction> reductionsOf(const Band &band, const analysis::Context &context,
                                    const Draft &draft) {
  auto hasClaim = [](const Stmt &loop) { return findRequest<request::Parallel>(loopOf(loop)); };
  if (!draft.options.automatic || llvm::any_of(band, hasClaim))
    return transform::reductionsOf(band, context);
  std::vector<Reduction> found =
      analysis::findReductions({band.front()}, draft.options.mayReorderTerms);
  std::erase_if(found, [&](const Reduction &reduction) {
    return context.pointsTo().escapes(reduction.variable);
  });
  llvm::append_range(found, transform::reductionsOf(band, context));
  return found;
}

analysis::VariableSet variablesOf(const std::vector<Reduction> &reductions) {
  analysis::VariableSet variables;
  for (const Reduction &reduction : reductions)
    variables.insert(reduction.variable);
  return variables;
}

} // namespace

BandParallelism::BandParallelism(const Stmt &loop, const analysis::Context &context,
                                 const Draft &draft)
    : loops(bandFrom(loop)), reduced(reductionsOf(loops, context, draft)),
      dependences(loop, context, variablesOf(reduced)), context(context), draft(draft) {}

std::optional<std::string> BandParallelism::obstacle(size_t depth,
                                                     const std::vector<size_t> &parallel) {
  const For &loop = loopOf(loops[depth]);
  if (findRequest<request::NoParallel>(loop))
    return "'noParallel' says so";
  // A claim holds within one iteration of the loops around it, and says nothing across them.
  const Request *claim = findRequest<request::Parallel>(loop);
  if (claim && parallel.size() == depth)
    return checkClaim(*claim, depth, parallel);
  analysis::Verdict verdict = dependences.independence(depth, parallel, Asker::Planner);
  if (verdict.isSafe())
    return std::nullopt;
  return describeObstacle(verdict);
}

std::string describeObstacle(const analysis::Verdict &verdict) {
  if (verdict.answer == analysis::Verdict::Answer::TooComplex)
    return "the accesses to '" + ir::toString(verdict.conflict.earlier) +
           "' are too complex to check";
  if (verdict.conflict.later->is<Reference>())
    return "'" + ir::toString(verdict.conflict.later) +
           "' carries a value from one iteration to the next";
  return "in a later iteration, " + describe(verdict.conflict) + ", and they may be one element";
}

std::optional<std::string> BandParallelism::checkClaim(const Request &claim, size_t depth,
                                                       const std::vector<size_t> &parallel) {
  if (claim.unchecked)
    return std::nullopt;
  analysis::Verdict verdict = dependences.independence(depth, parallel, Asker::Directive);
  auto objection = transform::Checks{context, Asker::Directive}.objection(verdict);
  if (!objection)
    return std::nullopt;
  draft.refuse(claim, "parallel", *objection);
  for (const Reduction &reduction : claim.as<request::Parallel>()->reductions)
    if (Stmt use = analysis::findOtherUse(loopOf(loops[depth]).body, reduction))
      draft.diagnostics.note(use->location, "this is not a step of the reduction of '" +
                                                reduction.variable->name + "'");
  return (objection->conflict ? "in a later iteration, " : "") + objection->reason;
}

bool BandParallelism::canJoinGrid(size_t depth, const std::vector<size_t> &parallel) const {
  const For &loop = loopOf(loops[depth]);
  bool passesSerialLoop = parallel.size() < depth;
  if (passesSerialLoop && (analysis::mayTrap(loop.begin) || analysis::mayTrap(loop.end)))
    return false;
  return transform::widen(loops[depth], Band(loops.begin(), loops.begin() + depth)).has_value();
}

std::vector<size_t> BandParallelism::parallelLoops(bool stayInPlace) {
  std::vector<size_t> parallel;
  for (size_t depth = 0; depth < loops.size(); ++depth) {
    if (canJoinGrid(depth, parallel) && !obstacle(depth, parallel))
      parallel.push_back(depth);
    else if (stayInPlace)
      break;
  }
  return parallel;
}

bool BandParallelism::mayReorder(const std::vector<size_t> &order) {
  return dependences.reordering(order, Asker::Planner).isSafe();
}

} // namespace hmppc::schedule
