#include "hmppc/Analysis/Context.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

bool Context::isStable(const Expr &expr) const {
  // Chains of definitions might otherwise double an expression at each link.
  constexpr unsigned mostOperations = 200;
  return nodeCount(expr) <= mostOperations && !readsThroughPointer(expr) &&
         llvm::all_of(freeVariables(expr), [&](const Variable &used) {
           return pointers->isParameter(used) || llvm::is_contained(enclosingCounters, used);
         });
}

Context Context::inside(const For &loop) const {
  Context inner = *this;
  inner.enclosingCounters.push_back(loop.counter);
  Expr counter = reference(loop.counter);
  Expr hasBegun = loop.step > 0 ? lessEqual(loop.begin, counter) : lessEqual(counter, loop.begin);
  for (const Expr &bound : {hasBegun, isShortOfEnd(loop, counter)})
    if (Expr fact = substitute(bound, knownValues); inner.isStable(fact))
      inner.knownFacts.push_back(fact);
  return inner;
}

Block Context::map(const Block &block,
                   llvm::function_ref<Block(const Stmt &, const Context &)> action) const {
  VariableSet changing = changingVariables(block);
  Context here = *this;
  Block result;
  for (const Stmt &stmt : block) {
    append(result, action(stmt, here));
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || !declaration->value || !declaration->variable->type->isInteger() ||
        changing.contains(declaration->variable))
      continue;
    if (Expr value = substitute(declaration->value, here.knownValues); here.isStable(value))
      here.knownValues[declaration->variable] = value;
  }
  return result;
}

void Context::assume(const Expr &condition) const {
  auto isSame = [&](const Expr &known) { return sameExpr(known, condition); };
  if (llvm::none_of(assumptions->conditions, isSame))
    assumptions->conditions.push_back(condition);
}

} // namespace hmppc::analysis
