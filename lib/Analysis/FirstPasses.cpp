#include "FirstPasses.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Loops.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// The value of `variable` at the end of `before`, or null.
Expr valueAfter(llvm::ArrayRef<Stmt> before, const Variable &variable) {
  VariableSet changed;
  for (const Stmt &stmt : llvm::reverse(before)) {
    const auto *declaration = stmt->as<Declare>();
    const auto *assignment = stmt->as<Assign>();
    Expr value;
    if (declaration && declaration->variable == variable)
      value = declaration->value;
    if (assignment && referencedVariable(assignment->place) == variable)
      value = assignment->value;
    changed.merge(assignedVariables({stmt}));
    if (value || changed.contains(variable))
      return value && !mentionsAny(value, changed) ? value : nullptr;
  }
  return nullptr;
}

/// Empty unless `stmt` is `while (test) { for (i = v; ...) ...; v = ...; }`.
Block firstPassOf(const Stmt &stmt, llvm::ArrayRef<Stmt> before, LoopIds &ids) {
  const auto *repeat = stmt->as<While>();
  if (!repeat || repeat->body.size() != 2 || !repeat->body.front()->is<For>() ||
      !repeat->body.back()->is<Assign>())
    return {};
  Variable counter = referencedVariable(repeat->body.back()->as<Assign>()->place);
  const Stmt &pass = repeat->body.front();
  Expr start = counter ? valueAfter(before, counter) : nullptr;
  if (!start || !mentions(loopOf(pass).begin, counter) ||
      assignedVariables({pass}).contains(counter))
    return {};
  return clone(guard(repeat->condition, {pass}), {{counter, start}}, ids);
}

Block withFirstPasses(const Block &block, LoopIds &ids) {
  auto within = [&](const Block &inner) { return withFirstPasses(inner, ids); };
  Block result;
  for (auto [position, stmt] : llvm::enumerate(block)) {
    Block passes = within(firstPassOf(stmt, llvm::ArrayRef(block).take_front(position), ids));
    if (passes.empty()) {
      result.push_back(mapBlocks(stmt, within));
      continue;
    }
    passes.push_back(stmt);
    result.push_back(makeStmt(If{constant(1), passes}, stmt->location));
  }
  return result;
}

} // namespace

Stmt withFirstPasses(const Stmt &nest) {
  if (!contains<While>({nest}))
    return nest;
  LoopIds ids({nest});
  return withFirstPasses({nest}, ids).front();
}

} // namespace hmppc::analysis
