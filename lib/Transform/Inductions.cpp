#include "hmppc/Analysis/Effects.h"
#include "hmppc/Analysis/Steps.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

Variable storedBy(const Stmt &stmt) {
  const auto *store = stmt->as<Assign>();
  return store && !store->atomic ? referencedVariable(store->place) : nullptr;
}

/// What one iteration adds to each variable that it only steps, by fixed amounts, and also uses.
std::vector<std::pair<Variable, Expr>> inductionsOf(const Stmt &loop,
                                                    const VariableSet &addressed) {
  const Block &body = loopOf(loop).body;
  if (llvm::none_of(body, storedBy))
    return {};
  VariableSet varying = analysis::varyingVariables({loop});
  std::map<Variable, Expr> steps;
  Block others;
  for (const Stmt &stmt : body) {
    Variable variable = storedBy(stmt);
    bool mayStep = variable && (variable->type->isInteger() || variable->type->isPointer());
    Expr step = mayStep ? analysis::stepOf(stmt->as<Assign>()->value, variable) : nullptr;
    if (!step || analysis::mayTrap(step) || analysis::mentionsAny(step, varying) ||
        analysis::mentionsAny(step, addressed)) {
      others.push_back(stmt);
      continue;
    }
    step = convert(step, step->type->bits == 64 ? step->type : longType());
    Expr &total = steps[variable];
    total = total ? add(total, step) : step;
  }

  VariableSet assignedOtherwise = analysis::assignedVariables(others);
  std::vector<std::pair<Variable, Expr>> found;
  // A variable that the body declares is not free in the rest of it.
  for (const Variable &variable : freeVariables(others))
    if (steps.contains(variable) && !assignedOtherwise.contains(variable) &&
        !addressed.contains(variable))
      found.emplace_back(variable, simplify(steps.at(variable)));
  return found;
}

Block withClosedForms(const Stmt &stmt, const VariableSet &addressed) {
  const For &loop = loopOf(stmt);
  auto inductions = inductionsOf(stmt, addressed);
  if (inductions.empty())
    return {stmt};
  Expr trips = simplify(maximum(tripCount(loop), constant(0)));

  Block body;
  Block after;
  Substitution current;
  auto define = [&](const Variable &variable, const Expr &value, const Location &location) {
    Variable own = makeVariable(variable->name, variable->type, variable->location);
    body.push_back(declare(own, value, location));
    current[variable] = reference(own);
  };
  for (const auto &[variable, step] : inductions) {
    Expr start = reference(variable);
    define(variable, analysis::afterSteps(start, step, iterationNumber(loop)), stmt->location);
    after.push_back(assign(start, analysis::afterSteps(start, step, trips), stmt->location));
  }
  for (const Stmt &each : loop.body) {
    if (Variable variable = storedBy(each); current.contains(variable))
      define(variable, substitute(each->as<Assign>()->value, current), each->location);
    else
      append(body, substitute({each}, current));
  }
  after.insert(after.begin(), withBody(stmt, body));
  return after;
}

} // namespace

void closeInductions(Function &function) {
  VariableSet addressed = analysis::addressedVariables(function.body);
  function.body = rewriteStmts(function.body, [&](const Stmt &stmt) {
    return stmt->is<For>() ? withClosedForms(stmt, addressed) : Block{stmt};
  });
}

} // namespace hmppc::transform
