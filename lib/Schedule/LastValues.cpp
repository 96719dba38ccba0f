#include "LastValues.h"

#include "Parallelism.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Transform/LastValues.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

/// Flags, and what only the last iteration assigns, stand in the way of nothing.
std::vector<Variable> contested(const Stmt &loop, const Context &context) {
  std::vector<Variable> variables = transform::sometimesAssigned(loop, context);
  std::erase_if(variables, [&](const Variable &variable) {
    analysis::VariableSet others = context.pointsTo().objectsWritten({loop});
    others.erase(variable);
    return analysis::Dependences(loop, context, others)
        .independence(0, {}, analysis::Asker::Planner)
        .isSafe();
  });
  return variables;
}

bool mayBeReordered(const For &loop) {
  return llvm::any_of(loop.requests, [](const Request &request) {
    const auto *unroll = request.as<request::Unroll>();
    if (unroll)
      return unroll->options.jamLevels > 0 || unroll->options.layout == UnrollLayout::Split;
    return request.as<request::Parallel>() || request.as<request::Gridify>() ||
           request.as<request::Permute>() || request.as<request::Tile>();
  });
}

bool isParallel(const Stmt &loop, const Context &context, const Draft &draft) {
  return !BandParallelism(loop, context, draft).obstacle(0, {});
}

bool holdsCandidate(const Stmt &root, const Context &context) {
  bool found = false;
  walk({root}, [&](const Stmt &stmt) {
    found = found || (stmt->is<For>() && !transform::sometimesAssigned(stmt, context).empty());
  });
  return found;
}

Block reduceIn(const Block &block, const Context &context, const Draft &draft, bool hasThreads) {
  return context.map(block, [&](Stmt stmt, const Context &here) -> Block {
    if (!stmt->is<For>())
      return {mapBlocks(
          stmt, [&](const Block &inner) { return reduceIn(inner, here, draft, hasThreads); })};
    if (!holdsCandidate(stmt, here))
      return {stmt};
    bool isAsked = mayBeReordered(loopOf(stmt));
    Block result;
    Block after;
    if ((isAsked || !hasThreads) && !transform::worksAsBlock({stmt})) {
      Stmt reduced = stmt;
      for (const Variable &variable : contested(stmt, here))
        reduced = transform::withLastValueReduced(reduced, variable, result, after);
      if (isAsked || isParallel(reduced, here, draft)) {
        stmt = reduced;
      } else {
        result.clear();
        after.clear();
      }
    }
    bool isThreaded = hasThreads || claimsParallel(loopOf(stmt)) ||
                      (!isShort(loopOf(stmt)) && isParallel(stmt, here, draft));
    result.push_back(
        withBody(stmt, reduceIn(loopOf(stmt).body, here.inside(loopOf(stmt)), draft, isThreaded)));
    append(result, after);
    return result;
  });
}

} // namespace

Block reduceLastValues(const Block &body, const Context &context, const Draft &draft) {
  return reduceIn(body, context, draft, false);
}

} // namespace hmppc::schedule
