#include "hmppc/Analysis/Liveness.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

Block withoutDeadStores(const Block &block, const analysis::Liveness &liveness) {
  Block result;
  for (const Stmt &stmt : block) {
    const auto *declaration = stmt->as<Declare>();
    if (declaration && !liveness.isNeeded(stmt))
      result.push_back(declare(declaration->variable, nullptr, stmt->location));
    else if (!stmt->is<Assign>() || liveness.isNeeded(stmt))
      result.push_back(
          mapBlocks(stmt, [&](const Block &inner) { return withoutDeadStores(inner, liveness); }));
  }
  return result;
}

Block withoutUnusedVariables(const Block &block) {
  Block result;
  VariableSet used;
  for (const Stmt &original : llvm::reverse(block)) {
    if (original->is<Declare>() && !used.contains(original->as<Declare>()->variable))
      continue;
    result.push_back(mapBlocks(original, withoutUnusedVariables));
    for (const Variable &variable : freeVariables(Block{result.back()}))
      used.insert(variable);
  }
  std::ranges::reverse(result);
  return result;
}

class ScopeNarrower {
public:
  explicit ScopeNarrower(VariableSet addressed) : addressed(std::move(addressed)) {}

  Block narrow(const Block &block) const {
    bool hasJumpTargets = llvm::any_of(block, [](const Stmt &stmt) {
      return contains<Label, Case>({stmt}) && analysis::hasOpenJumps({stmt});
    });
    Block result;
    for (const Stmt &stmt : hasJumpTargets ? block : delayDeclarations(splitReuses(block)))
      result.push_back(mapBlocks(stmt, [&](const Block &inner) { return narrow(inner); }));
    return result;
  }

private:
  /// The scalar that `stmt` sets without reading it, or null.
  static Variable overwritten(const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    Variable variable = store ? referencedVariable(store->place) : nullptr;
    return variable && !mentions(store->value, variable) ? variable : nullptr;
  }

  Block splitReuses(const Block &block) const {
    Block result;
    VariableSet own;
    Substitution current;
    for (const Stmt &stmt : block) {
      if (const auto *declaration = stmt->as<Declare>())
        own.insert(declaration->variable);
      // A pointer that steps is new too, so that it can be forwarded.
      const auto *store = stmt->as<Assign>();
      Variable variable = store && store->place->type->isPointer()
                              ? referencedVariable(store->place)
                              : overwritten(stmt);
      if (!own.contains(variable) || addressed.contains(variable)) {
        append(result, current.empty() ? Block{stmt} : substitute({stmt}, current));
        continue;
      }
      Variable fresh = makeVariable(variable->name, variable->type, variable->location);
      result.push_back(declare(fresh, nullptr, stmt->location));
      result.push_back(assign(reference(fresh), substitute(store->value, current), stmt->location));
      current[variable] = reference(fresh);
    }
    return result;
  }

  static Block delayDeclarations(const Block &block) {
    std::map<Variable, Stmt> lastUse;
    for (const Stmt &stmt : block)
      for (const Variable &variable : freeVariables(Block{stmt}))
        lastUse[variable] = stmt;

    Block result;
    std::map<Variable, Stmt> waiting;
    for (const Stmt &original : block) {
      if (const auto *declaration = original->as<Declare>(); declaration && !declaration->value) {
        if (freeVariables(Block{original}).empty()) {
          waiting[declaration->variable] = original;
          continue;
        }
      }
      Stmt stmt = original;
      for (const Variable &variable : freeVariables(Block{original})) {
        auto declaration = waiting.extract(variable);
        if (declaration.empty())
          continue;
        const auto *branch = stmt->as<If>();
        if (overwritten(original) == variable)
          stmt = declare(variable, original->as<Assign>()->value, original->location);
        else if (branch && lastUse[variable] == original && !mentions(branch->condition, variable))
          stmt = mapBlocks(stmt, [&](const Block &arm) { return withOwnCopy(arm, variable); });
        else
          result.push_back(declaration.mapped());
      }
      result.push_back(stmt);
    }
    return result;
  }

  static Block withOwnCopy(const Block &block, const Variable &variable) {
    if (!mentions(block, variable))
      return block;
    Variable own = makeVariable(variable->name, variable->type, variable->location);
    Block result{declare(own, nullptr, variable->location)};
    append(result, substitute(block, {{variable, reference(own)}}));
    return result;
  }

  VariableSet addressed;
};

Block forward(const Block &block, VariableSet addressed) {
  addressed.merge(analysis::addressedVariables(block));
  std::map<Variable, size_t> lastAssignment;
  for (auto [position, stmt] : llvm::enumerate(block))
    for (const Variable &variable : analysis::assignedVariables({stmt}))
      lastAssignment[variable] = position;

  Block result;
  Substitution values;
  for (size_t position = 0; position < block.size(); ++position) {
    Stmt stmt = block[position];
    if (!values.empty())
      stmt = substitute({stmt}, values).front();
    auto isSettled = [&](const Variable &variable) {
      auto found = lastAssignment.find(variable);
      return variable && !addressed.contains(variable) &&
             (found == lastAssignment.end() || found->second < position);
    };
    const auto *declaration = stmt->as<Declare>();
    Variable original = declaration ? block[position]->as<Declare>()->variable : nullptr;
    if (declaration && declaration->variable != original) {
      // Its type mentioned something that was forwarded, which made it a new variable.
      values[original] = reference(declaration->variable);
      if (!isSettled(original))
        addressed.insert(declaration->variable);
    }
    if (declaration && declaration->value && isSettled(original)) {
      Expr value = simplify(declaration->value);
      bool isForwardable =
          value->type->isPointer() || value->is<Reference>() || value->is<IntegerConstant>();
      analysis::forEachRead(
          value, [&](const Expr &place) { isForwardable &= isSettled(referencedVariable(place)); });
      if (isForwardable) {
        values[original] = value;
        continue;
      }
    }
    result.push_back(
        mapBlocks(stmt, [&](const Block &inner) { return forward(inner, addressed); }));
  }
  return result;
}

} // namespace

void removeDeadCode(Function &function) {
  analysis::Liveness liveness(function.body, analysis::addressedVariables(function.body));
  function.body = withoutUnusedVariables(simplify(withoutDeadStores(function.body, liveness)));
}

void narrowScopes(Function &function) {
  function.body = ScopeNarrower(analysis::addressedVariables(function.body)).narrow(function.body);
}

void forwardCopies(Function &function) {
  function.body = simplify(forward(function.body, {}));
}

} // namespace hmppc::transform
