#include "hmppc/Transform/Promote.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Rewrites.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::PointsTo;
using analysis::VariableSet;

namespace {

/// The places in memory that every iteration of `loop` stores to.
void findCertainStores(const For &loop, std::vector<Expr> &places) {
  for (const Stmt &stmt : loop.body) {
    const auto *store = stmt->as<Assign>();
    if (store && store->place->is<Index>() && !owningVariable(store->place))
      places.push_back(store->place);
    if (stmt->is<For>() && tileSize(loopOf(stmt)) && mentions(loopOf(stmt).begin, loop.counter))
      findCertainStores(loopOf(stmt), places);
  }
}

bool staysPut(const Expr &place, const Stmt &loop, const PointsTo &pointsTo) {
  VariableSet written = pointsTo.objectsWritten({loop});
  written.merge(analysis::assignedVariables({loop}));
  std::vector<Variable> outer = freeVariables(Block{loop});
  bool isFixed = true;
  analysis::forEachAddressRead(place, [&](const Expr &read) {
    Variable variable = referencedVariable(read);
    isFixed &= pointsTo.isParameter(variable) ||
               (llvm::is_contained(outer, variable) && !written.contains(variable) &&
                !variable->type->isPointer());
  });
  return isFixed;
}

Block promote(const Stmt &original, const PointsTo &pointsTo) {
  std::vector<Expr> candidates;
  findCertainStores(loopOf(original), candidates);
  Stmt loop = original;
  Block loads;
  Block stores;
  for (const Expr &place : candidates) {
    VariableSet objects = pointsTo.objectsAt(place);
    if (objects.size() != 1 || !staysPut(place, loop, pointsTo))
      continue;
    const Variable &array = *objects.begin();
    if (analysis::declaredVariables({loop}).contains(array))
      continue;
    Variable scalar = makeVariable(array->name + "_acc", place->type, place->location);
    Block promoted = rewriteExprs({loop}, [&](const Expr &expr) {
      return sameExpr(expr, place) ? reference(scalar, expr->location) : expr;
    });
    bool usesOtherPointer = llvm::any_of(freeVariables(promoted), [&](const Variable &variable) {
      return variable->type->isPointer() && !pointsTo.isParameter(variable);
    });
    if (promoted.front() == loop || usesOtherPointer || mentions(promoted, array) ||
        analysis::addressedVariables(promoted).contains(scalar))
      continue;
    loop = promoted.front();
    loads.push_back(declare(scalar, place, loop->location));
    stores.push_back(assign(place, reference(scalar), loop->location));
  }
  loop = mapBlocks(loop, [&](const Block &body) { return promoteAccumulators(body, pointsTo); });
  if (loads.empty())
    return {loop};
  loads.push_back(loop);
  append(loads, stores);
  return guard(simplify(runsAtAll(loopOf(original))), loads);
}

} // namespace

Block promoteAccumulators(const Block &block, const PointsTo &pointsTo) {
  Block result;
  for (const Stmt &stmt : block) {
    auto inside = [&](const Block &inner) { return promoteAccumulators(inner, pointsTo); };
    append(result, stmt->is<For>() ? promote(stmt, pointsTo) : Block{mapBlocks(stmt, inside)});
  }
  return result;
}

} // namespace hmppc::transform
