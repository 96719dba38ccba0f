#include "hmppc/Analysis/Coverage.h"
#include "hmppc/Analysis/Exposure.h"
#include "hmppc/Analysis/Liveness.h"
#include "hmppc/Analysis/LocalArrays.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::Context;
using analysis::Liveness;
using analysis::VariableSet;

namespace {

bool isListedPrivate(const For &loop, const Variable &variable) {
  return llvm::any_of(loop.requests, [&](const Request &request) {
    const auto *clauses = request.parallelClauses();
    return clauses && llvm::is_contained(clauses->privates, variable);
  });
}

/// The least that a claim of privacy must meet to be trusted.
bool isFirstWritten(const Block &body, const Variable &variable) {
  std::optional<bool> written;
  walk(body, [&](const Stmt &stmt) {
    forEachOperand(stmt, [&](const Expr &operand) {
      const auto *store = stmt->as<Assign>();
      if (!written && mentions(operand, variable))
        written =
            store && owningVariable(store->place) == variable && !mentions(store->value, variable);
    });
  });
  return written.value_or(false);
}

Stmt withPrivateCopies(const Stmt &stmt, const std::vector<Variable> &variables,
                       const VariableSet &keepLastValue) {
  const For &loop = loopOf(stmt);
  Block body;
  Block lastStores;
  Substitution copies;
  for (const Variable &variable : variables) {
    Variable own = makeVariable(variable->name, variable->type, variable->location);
    body.push_back(declare(own, nullptr, variable->location));
    copies[variable] = reference(own);
    if (keepLastValue.contains(variable))
      lastStores.push_back(assign(reference(variable), reference(own), stmt->location));
  }
  append(body, substitute(loop.body, copies));
  append(body, guard(equal(reference(loop.counter), lastCounter(loop)), lastStores));
  return withBody(stmt, body);
}

/// Whether every iteration of a loop that makes `varying` vary runs the same stores to `variable`
/// in `block`, and reads it nowhere.
bool isStoredAlike(const Block &block, const Variable &variable, const VariableSet &varying) {
  return llvm::all_of(block, [&](const Stmt &stmt) {
    if (!mentions({stmt}, variable))
      return !analysis::hasOpenJumps({stmt});
    if (const auto *store = stmt->as<Assign>())
      return referencedVariable(store->place) == variable && !mentions(store->value, variable);
    bool isAlike = stmt->is<For>() || stmt->is<If>();
    forEachOperand(stmt, [&](const Expr &operand) {
      isAlike &=
          !analysis::mentionsAny(operand, varying) && !analysis::readsThroughPointer(operand);
    });
    VariableSet inside = varying;
    if (stmt->is<For>())
      inside.erase(loopOf(stmt).counter);
    forEachBlock(stmt, [&](const Block &inner) {
      isAlike = isAlike && isStoredAlike(inner, variable, inside);
    });
    return isAlike;
  });
}

Stmt storingOnlyLast(const Stmt &stmt, const Variable &variable) {
  const For &loop = loopOf(stmt);
  return withBody(stmt, rewriteStmts(loop.body, [&](const Stmt &each) {
                    const auto *store = each->as<Assign>();
                    return store && referencedVariable(store->place) == variable
                               ? guard(equal(reference(loop.counter), lastCounter(loop)), {each})
                               : Block{each};
                  }));
}

/// `stmt` is `original` with its inner loops done.
Stmt privatiseScalars(Stmt stmt, const Stmt &original, const Liveness &whole,
                      const VariableSet &addressed, const analysis::PointsTo &pointsTo) {
  const For &loop = loopOf(original);
  VariableSet assigned = analysis::assignedVariables(loopOf(stmt).body);
  std::vector<Variable> changed = freeVariables(loopOf(stmt).body);
  std::erase_if(changed, [&](const Variable &variable) { return !assigned.contains(variable); });
  if (changed.empty())
    return stmt;
  VariableSet liveAfter;
  for (const Variable &variable : changed)
    if (whole.isLiveAfterLoop(original, variable))
      liveAfter.insert(variable);

  VariableSet exposed =
      analysis::exposedScalars(loop.body, changed, liveAfter, addressed, pointsTo);
  VariableSet varying = analysis::varyingVariables({stmt});
  varying.insert(addressed.begin(), addressed.end());
  std::vector<Variable> privates;
  for (const Variable &variable : changed) {
    bool isTrusted = !liveAfter.contains(variable) && isListedPrivate(loop, variable) &&
                     isFirstWritten(loop.body, variable);
    if (!exposed.contains(variable) || isTrusted)
      privates.push_back(variable);
    else if (!analysis::isAggregate(variable->type) && !addressed.contains(variable) &&
             isStoredAlike(loopOf(stmt).body, variable, varying))
      stmt = storingOnlyLast(stmt, variable);
  }
  return withPrivateCopies(stmt, privates, liveAfter);
}

Block privatiseScalars(const Block &block, const Liveness &whole, const VariableSet &addressed,
                       const analysis::PointsTo &pointsTo) {
  Block result;
  for (const Stmt &original : block) {
    Stmt stmt = mapBlocks(original, [&](const Block &inner) {
      return privatiseScalars(inner, whole, addressed, pointsTo);
    });
    result.push_back(stmt->is<For>() ? privatiseScalars(stmt, original, whole, addressed, pointsTo)
                                     : stmt);
  }
  return result;
}

/// Moves an array or a record into the loops that use it, if all of its uses are in loops whose
/// iterations write it before reading it.
class AggregatePrivatiser {
public:
  AggregatePrivatiser(const Declare &declaration, const Block &scope)
      : variable(declaration.variable), isInitialised(declaration.value != nullptr) {
    auto usesIt = [&](const Stmt &stmt) { return mentions({stmt}, variable); };
    if (llvm::count_if(scope, usesIt) == 1)
      onlyUser = *llvm::find_if(scope, usesIt);
  }

  std::optional<Block> privatise(const Block &block, const Context &context) const {
    bool succeeded = true;
    Block result = context.map(block, [&](const Stmt &stmt, const Context &here) -> Block {
      auto changed = succeeded && mentions({stmt}, variable) ? privatise(stmt, here) : stmt;
      succeeded &= changed != nullptr;
      return {changed};
    });
    return succeeded ? std::optional(result) : std::nullopt;
  }

private:
  Stmt privatise(const Stmt &stmt, const Context &context) const {
    bool usedInHeader = false;
    forEachOperand(stmt, [&](const Expr &operand) { usedInHeader |= mentions(operand, variable); });
    if (usedInHeader)
      return nullptr;
    const auto *loop = stmt->as<For>();
    Context inside = loop ? context.inside(*loop) : context;
    bool succeeded = true;
    Stmt deeper = mapBlocks(stmt, [&](const Block &inner) {
      auto changed = privatise(inner, inside);
      succeeded &= changed.has_value();
      return changed.value_or(inner);
    });
    if (succeeded)
      return deeper;
    // A large array costs memory in each thread, and is worth that only if it frees the loop.
    if (loop && !analysis::fitsThread(variable->type) &&
        !analysis::mayBeParallel(stmt, variable, context))
      return nullptr;
    if (loop && (analysis::writesBeforeReading(loop->body, variable, inside) || isTrusted(stmt)))
      return withPrivateCopies(stmt, {variable}, {});
    return nullptr;
  }

  /// No value can reach a parallel loop's iteration if that loop alone ever touches the variable.
  bool isTrusted(const Stmt &stmt) const {
    const For &loop = loopOf(stmt);
    bool isSoleParallelUser = stmt == onlyUser && claimsParallel(loop);
    return !isInitialised && (isSoleParallelUser || isListedPrivate(loop, variable)) &&
           isFirstWritten(loop.body, variable);
  }

  Variable variable;
  bool isInitialised;
  Stmt onlyUser;
};

Block privatiseAggregates(Block block, const Context &context) {
  for (const Stmt &stmt : Block(block)) {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || !analysis::isAggregate(declaration->variable->type) ||
        context.pointsTo().escapes(declaration->variable))
      continue;
    if (auto changed = AggregatePrivatiser(*declaration, block).privatise(block, context))
      block = *changed;
  }
  return context.map(block, [](const Stmt &stmt, const Context &here) -> Block {
    Context inside = stmt->is<For>() ? here.inside(loopOf(stmt)) : here;
    return {
        mapBlocks(stmt, [&](const Block &inner) { return privatiseAggregates(inner, inside); })};
  });
}

} // namespace

void privatise(Function &function) {
  VariableSet addressed = analysis::addressedVariables(function.body);
  function.body = privatiseScalars(function.body, Liveness(function.body, addressed), addressed,
                                   analysis::PointsTo(function));
  analysis::PointsTo pointsTo(function);
  function.body = privatiseAggregates(function.body, Context(pointsTo, nullptr));
}

} // namespace hmppc::transform
