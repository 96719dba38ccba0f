#include "hmppc/Analysis/Coverage.h"
#include "hmppc/Analysis/Liveness.h"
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

const request::Parallel *parallelClauses(const Request &request) {
  const auto *gridify = request.as<request::Gridify>();
  return gridify ? &gridify->clauses : request.as<request::Parallel>();
}

bool isListedPrivate(const For &loop, const Variable &variable) {
  return llvm::any_of(loop.requests, [&](const Request &request) {
    const auto *clauses = parallelClauses(request);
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

Stmt withPrivateCopy(const Stmt &stmt, const Variable &variable, bool keepsLastValue) {
  const For &loop = loopOf(stmt);
  Variable own = makeVariable(variable->name, variable->type, variable->location);
  Block body{declare(own, nullptr, variable->location)};
  append(body, substitute(loop.body, {{variable, reference(own)}}));
  if (keepsLastValue)
    append(body, guard(equal(reference(loop.counter), lastCounter(loop)),
                       {assign(reference(variable), reference(own), stmt->location)}));
  return withBody(stmt, body);
}

Block privatiseScalars(const Block &block, const Liveness &whole, const VariableSet &addressed) {
  Block result;
  for (const Stmt &original : block) {
    Stmt stmt = mapBlocks(
        original, [&](const Block &inner) { return privatiseScalars(inner, whole, addressed); });
    const auto *loop = original->as<For>();
    VariableSet assigned = loop ? analysis::assignedVariables(loopOf(stmt).body) : VariableSet();
    for (const Variable &variable :
         loop ? freeVariables(loopOf(stmt).body) : std::vector<Variable>()) {
      if (!assigned.contains(variable))
        continue;
      bool isLiveAfter = whole.isLiveAfterLoop(original, variable);
      // Everything else counts as live, so that no read of the variable is taken for dead.
      VariableSet liveAtExit = assigned;
      if (!isLiveAfter)
        liveAtExit.erase(variable);
      bool isExposed = Liveness(loop->body, addressed, liveAtExit).isLiveAtEntry(variable);
      bool isTrusted =
          !isLiveAfter && isListedPrivate(*loop, variable) && isFirstWritten(loop->body, variable);
      if (!isExposed || isTrusted)
        stmt = withPrivateCopy(stmt, variable, isLiveAfter);
    }
    result.push_back(stmt);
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
    if (loop && (analysis::writesBeforeReading(loop->body, variable, inside) || isTrusted(stmt)))
      return withPrivateCopy(stmt, variable, false);
    return nullptr;
  }

  /// No value can reach a parallel loop's iteration if that loop alone ever touches the variable.
  bool isTrusted(const Stmt &stmt) const {
    const For &loop = loopOf(stmt);
    bool isSoleParallelUser = stmt == onlyUser && llvm::any_of(loop.requests, parallelClauses);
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
        !analysis::fitsThread(declaration->variable->type) ||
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
  function.body = privatiseScalars(function.body, Liveness(function.body, addressed), addressed);
  analysis::PointsTo pointsTo(function);
  function.body = privatiseAggregates(function.body, Context(pointsTo, nullptr));
}

} // namespace hmppc::transform
