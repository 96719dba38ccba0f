#include "Untangle.h"

#include "Parallelism.h"
#include "Variants.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Gather.h"
#include "hmppc/Transform/Split.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::Context;

namespace {

constexpr size_t mostPivotsTried = 3;
/// Each split triples the code.
constexpr size_t mostSplitLevels = 2;
constexpr size_t mostStatements = 48;

bool isOpen(const Stmt &stmt) {
  size_t statements = 0;
  walk({stmt}, [&](const Stmt &) { ++statements; });
  return stmt->is<For>() && !isShort(loopOf(stmt)) && statements <= mostStatements &&
         !hasDirectives({stmt});
}

bool isParallel(const Block &loops, const Context &context, const Draft &draft) {
  return llvm::none_of(loops, [&](const Stmt &loop) {
    return BandParallelism(loop, context, draft).obstacle(0, {}).has_value();
  });
}

/// The fixed integers that pick a row or an element of an array which the loop writes under
/// another spelling. None unless every store to an array moves with the loop.
std::vector<Variable> candidatePivots(const Stmt &stmt, const Context &context) {
  const For &loop = loopOf(stmt);
  analysis::VariableSet varying = analysis::varyingVariables({stmt});
  std::map<Variable, Expr> stores;
  bool allMove = true;
  walk(loop.body, [&](const Stmt &each) {
    const auto *store = each->as<Assign>();
    if (auto element = store ? analysis::elementAt(store->place) : std::nullopt) {
      allMove &= mentions(store->place, loop.counter) || owningVariable(store->place);
      stores.emplace(element->array, store->place);
    }
  });
  std::vector<Variable> pivots;
  auto consider = [&](const Variable &variable) {
    if (variable && !varying.contains(variable) && transform::mayBound(variable, context) &&
        !llvm::is_contained(pivots, variable) && pivots.size() < mostPivotsTried)
      pivots.push_back(variable);
  };
  walkExprs(allMove ? loop.body : Block(), [&](const Expr &expr) {
    auto element = analysis::elementAt(expr);
    auto store = element ? stores.find(element->array) : stores.end();
    if (store == stores.end() || sameExpr(store->second, expr))
      return;
    for (const Expr &place : {expr, store->second}) {
      for (const Variable &variable : freeVariables(place))
        if (llvm::is_contained(context.counters(), variable))
          consider(variable);
      for (Expr level = place; level->is<Index>(); level = level->as<Index>()->base)
        consider(referencedVariable(level->as<Index>()->index));
    }
  });
  return pivots;
}

Block splitAtPivot(const Stmt &stmt, const Context &context, Draft &draft, size_t levels) {
  if (levels == 0 || !isOpen(stmt) || !transform::hasPlainRange(loopOf(stmt)))
    return {stmt};
  std::vector<Variable> pivots = candidatePivots(stmt, context);
  if (pivots.empty() || isParallel({stmt}, context, draft))
    return {stmt};
  for (const Variable &pivot : pivots) {
    transform::PivotParts parts = transform::splitAt(stmt, reference(pivot), context, draft.ids);
    if (!isParallel(parts.before, context, draft) || !isParallel(parts.after, context, draft))
      continue;
    draft.record(Author::Planner, stmt, "split", {loopOf(stmt).counter->name + ":" + pivot->name});
    auto splitInner = [&](const Stmt &inner, const Context &here) {
      return splitAtPivot(inner, here, draft, levels - 1);
    };
    auto splitInside = [&](const Stmt &part, const Context &here) {
      return Block{withBody(part, here.inside(loopOf(part)).map(loopOf(part).body, splitInner))};
    };
    Block result = context.map(parts.before, splitInside);
    append(result, context.map(parts.pivot, splitInner));
    append(result, context.map(parts.after, splitInside));
    return result;
  }
  return {stmt};
}

std::optional<Block> gathered(const Stmt &stmt, const Context &context, Draft &draft) {
  // A few cores do not make up for computing twice, unless a third loop lets them reuse their data.
  if (!isOpen(stmt) || (!draft.isForGpu() && bandFrom(stmt).size() < 2))
    return std::nullopt;
  auto nests = transform::gather(stmt, context, draft.ids);
  if (!nests || !isParallel(nests->own, context, draft) || isParallel({stmt}, context, draft))
    return std::nullopt;
  draft.record(Author::Planner, stmt, "gather", counterNames({stmt}));
  Block result = nests->early;
  append(result, nests->own);
  append(result, nests->late);
  return result;
}

} // namespace

Block untangle(const Block &block, const Context &context, Draft &draft) {
  return context.map(block, [&](const Stmt &stmt, const Context &here) {
    std::optional<Block> nests = gathered(stmt, here, draft);
    return nests ? *nests : splitAtPivot(stmt, here, draft, mostSplitLevels);
  });
}

} // namespace hmppc::schedule
