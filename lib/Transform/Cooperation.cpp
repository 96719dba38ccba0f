#include "hmppc/Transform/Cooperation.h"

#include "hmppc/Analysis/Cooperation.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::VariableSet;

namespace {

bool isCooperative(const Stmt &stmt) {
  const auto *mark = stmt->as<Mark>();
  return stmt->is<Set>() ||
         (mark && (mark->kind == Mark::Kind::Shared || mark->kind == Mark::Kind::Barrier));
}

bool isFor(const Stmt &directive, Target target) {
  auto only = directive->is<Set>() ? directive->as<Set>()->onlyFor : directive->as<Mark>()->onlyFor;
  return !only || *only == target;
}

Variable sharedBy(const Stmt &stmt) {
  const auto *mark = stmt->as<Mark>();
  return mark && mark->kind == Mark::Kind::Shared ? referencedVariable(mark->subject) : nullptr;
}

std::string nameOf(const Stmt &directive) {
  if (directive->is<Set>())
    return "set";
  return directive->as<Mark>()->kind == Mark::Kind::Shared ? "grid shared" : "grid barrier";
}

/// Finds the first directive that can never be honoured.
class FitnessCheck {
public:
  explicit FitnessCheck(const Block &body) : addressed(analysis::addressedVariables(body)) {
    walk(body, [&](const Stmt &stmt) {
      if (const auto *declaration = stmt->as<Declare>()) {
        locals.insert(declaration->variable);
        for (const Variable &extent : freeVariables(Block{declare(declaration->variable)}))
          extents.insert(extent);
      }
    });
    walk(body, [&](const Stmt &stmt) {
      if (isCooperative(stmt))
        check(stmt);
    });
  }

  Block withCleanHelpers(const Block &block) {
    return rewriteExprs(block, [&](const Expr &expr) {
      const auto *call = expr->as<Call>();
      auto callee = call ? cleaned(call->callee) : nullptr;
      if (!call || callee == call->callee)
        return expr;
      return makeExpr(expr->type, Call{callee, call->arguments}, expr->location);
    });
  }

  std::optional<Refusal> refusal;

private:
  void refuse(const Stmt &directive, const std::string &reason) {
    if (!refusal)
      refusal = {directive->location, "'" + nameOf(directive) + "' is not applied: " + reason};
  }

  void check(const Stmt &stmt) {
    const Expr &subject = stmt->is<Set>() ? stmt->as<Set>()->place : stmt->as<Mark>()->subject;
    if (!subject)
      return;
    Variable variable = referencedVariable(subject);
    std::string name = "'" + toString(subject) + "' ";
    if (!locals.contains(variable))
      refuse(stmt, name + "is not a local variable of the codelet");
    else if (extents.contains(variable))
      refuse(stmt, name + "gives an array its size");
    else if (stmt->is<Set>() && addressed.contains(variable))
      refuse(stmt, name + "is shared, or has its address taken");
    else if (!constantBytes(variable->type))
      refuse(stmt, name + "does not have a constant size");
  }

  std::shared_ptr<const Function> cleaned(const std::shared_ptr<const Function> &helper) {
    auto [known, isNew] = helpers.try_emplace(helper, helper);
    if (!isNew)
      return known->second;
    Function copy = *helper;
    copy.body = rewriteStmts(withCleanHelpers(copy.body), [&](const Stmt &stmt) {
      if (isCooperative(stmt))
        refuse(stmt, "'" + copy.name +
                         "' is called within an expression; assign its value to a variable");
      return stmt->is<Set>() || stmt->is<Mark>() || stmt->is<Cut>() ? Block() : Block{stmt};
    });
    if (copy.body != helper->body)
      known->second = std::make_shared<const Function>(std::move(copy));
    return known->second;
  }

  VariableSet addressed;
  VariableSet locals;
  VariableSet extents;
  std::map<std::shared_ptr<const Function>, std::shared_ptr<const Function>> helpers;
};

/// A parameter is never assigned. One that gives an array its size cannot be copied either.
void copySetParameters(Function &function) {
  VariableSet assigned = analysis::assignedVariables(function.body);
  for (const Parameter &parameter : function.parameters)
    for (const Variable &extent : freeVariables(Block{declare(parameter.variable)}))
      assigned.erase(extent);
  Block copies;
  Substitution values;
  for (const Parameter &parameter : function.parameters)
    if (const Variable &variable = parameter.variable; assigned.contains(variable))
      values[variable] = declareAs(variable->name, reference(variable), copies);
  if (copies.empty())
    return;
  append(copies, substitute(function.body, values));
  function.body = copies;
}

/// Iterations that meet at a barrier, or in a shared variable, never claimed to be independent.
Block withoutCooperation(const Block &body) {
  VariableSet shared;
  walk(body, [&](const Stmt &stmt) { shared.insert(sharedBy(stmt)); });
  shared.erase(nullptr);
  auto isShared = [&](const Variable &variable) { return shared.contains(variable); };
  Block unclaimed = rewriteStmts(body, [&](const Stmt &stmt) {
    bool meets = stmt->is<For>() && (hasMark({stmt}, Mark::Kind::Barrier) ||
                                     llvm::any_of(freeVariables(Block{stmt}), isShared));
    return Block{meets ? withoutClaims(stmt) : stmt};
  });
  return rewriteStmts(unclaimed,
                      [](const Stmt &stmt) { return isCooperative(stmt) ? Block() : Block{stmt}; });
}

Block withoutConstantMarks(const Block &body) {
  return rewriteStmts(body, [](const Stmt &stmt) {
    return stmt->is<Mark>() && !isCooperative(stmt) ? Block() : Block{stmt};
  });
}

/// Each variable that is `set` gets a twin that never is. Were the old value to come from the
/// variable itself, it would seem to carry a value from one iteration to the next.
Block withConditionalSets(const Block &body) {
  std::map<Variable, Expr> twins;
  walk(body, [&](const Stmt &stmt) {
    if (const auto *set = stmt->as<Set>()) {
      Variable variable = referencedVariable(set->place);
      twins.try_emplace(variable, reference(makeVariable(variable->name + "_plain", variable->type,
                                                         variable->location)));
    }
  });
  return rewriteStmts(body, [&](const Stmt &stmt) -> Block {
    const Location &location = stmt->location;
    if (const auto *set = stmt->as<Set>()) {
      Expr applies =
          makeExpr(intType(), GridQuery{GridQuery::Of::SetsApply, "", constant(0)}, location);
      Expr plain = twins.at(referencedVariable(set->place));
      return {assign(set->place, select(applies, set->value, plain), location)};
    }
    const auto *declaration = stmt->as<Declare>();
    const auto *store = stmt->as<Assign>();
    auto twin = twins.find(declaration ? declaration->variable
                           : store     ? referencedVariable(store->place)
                                       : nullptr);
    if (twin == twins.end())
      return {stmt};
    Block result{stmt};
    if (declaration)
      result.push_back(declare(referencedVariable(twin->second), nullptr, location));
    bool hasValue = store || declaration->value;
    result.push_back(
        assign(twin->second, hasValue ? reference(twin->first) : constant(0), location));
    return result;
  });
}

/// As a parameter, a shared variable is safe from the passes that copy and move local ones.
void makeSharedParameters(Function &function) {
  Substitution places;
  walk(function.body, [&](const Stmt &stmt) {
    Variable variable = sharedBy(stmt);
    if (!variable || places.contains(variable))
      return;
    auto pointer =
        std::make_shared<const VariableNode>(VariableNode{.name = variable->name,
                                                          .type = pointerTo(variable->type),
                                                          .location = stmt->location,
                                                          .isPerBlock = true});
    function.parameters.push_back({pointer, constant(1, longType())});
    places[variable] = index(reference(pointer), constant(0));
  });
  LoopIds ids(function.body);
  Block body = rewriteStmts(function.body, [&](const Stmt &stmt) -> Block {
    const auto *declaration = stmt->as<Declare>();
    if (!declaration || !places.contains(declaration->variable))
      return sharedBy(stmt) ? Block() : Block{stmt};
    Block stores = initialise(stmt, ids);
    if (stores.empty())
      return {};
    // All threads store the same value, while none uses it.
    Stmt barrier = makeStmt(Mark{Mark::Kind::Barrier}, stmt->location);
    stores.insert(stores.begin(), barrier);
    stores.push_back(barrier);
    return stores;
  });
  function.body = substitute(body, places);
}

Block copyArray(const Expr &to, const Expr &from, LoopIds &ids) {
  if (!from->type->isArray())
    return {assign(to, from)};
  Variable element = makeVariable("element", longType());
  return {makeStmt(
      For{.id = ids.next(),
          .counter = element,
          .begin = constant(0, longType()),
          .end = convert(from->type->extent, longType()),
          .body = copyArray(index(to, reference(element)), index(from, reference(element)), ids)})};
}

} // namespace

void dropUnfitDirectives(Function &function, Diagnostics &diagnostics) {
  copySetParameters(function);
  FitnessCheck check(function.body);
  function.body = check.withCleanHelpers(function.body);
  if (!check.refusal)
    return;
  analysis::warnOfSequentialMeaning(*check.refusal, diagnostics);
  function.body = withoutCooperation(function.body);
}

bool asksForCooperation(const Block &body, Target target) {
  bool found = false;
  walk(body, [&](const Stmt &stmt) { found |= isCooperative(stmt) && isFor(stmt, target); });
  return found;
}

Function sequentialMeaning(Function function) {
  function.body = withoutConstantMarks(withoutCooperation(function.body));
  return function;
}

Function meaningOnCpu(const Function &function) {
  if (analysis::cooperates(function.body) || hasMark(function.body, Mark::Kind::Shared))
    return sequentialMeaning(function);
  Function applied = function;
  applied.body = rewriteStmts(function.body, [](const Stmt &stmt) -> Block {
    const auto *set = stmt->as<Set>();
    return {set && isFor(stmt, Target::Cpu) ? assign(set->place, set->value, stmt->location)
                                            : stmt};
  });
  return sequentialMeaning(applied);
}

Function meaningOnGpu(Function function, Target target) {
  function.body = rewriteStmts(withoutConstantMarks(function.body), [&](const Stmt &stmt) {
    return isCooperative(stmt) && !isFor(stmt, target) ? Block() : Block{stmt};
  });
  function.body = withConditionalSets(function.body);
  makeSharedParameters(function);
  return function;
}

void claimParallel(Function &function, const std::set<LoopId> &independent, bool mayReorderTerms) {
  std::set<std::string> named = analysis::queriedLoops(function.body);
  function.body = rewriteStmts(function.body, [&](const Stmt &stmt) -> Block {
    const auto *loop = stmt->as<For>();
    if (!loop || !independent.contains(loop->id) || !named.contains(loop->counter->name) ||
        !analysis::cooperates(loop->body) || claimsParallel(*loop))
      return {stmt};
    return {changeLoop(stmt, [&](For &claimed) {
      request::Parallel clauses{analysis::findReductions({stmt}, mayReorderTerms)};
      claimed.requests.push_back({stmt->location, std::nullopt, false, clauses});
    })};
  });
}

Stmt withoutClaims(const Stmt &stmt) {
  if (!stmt->is<For>())
    return stmt;
  return changeLoop(stmt, [](For &loop) {
    std::erase_if(loop.requests, [](const Request &request) {
      return request.as<request::Parallel>() || request.as<request::Gridify>();
    });
  });
}

Block initialise(const Stmt &stmt, LoopIds &ids) {
  const auto &declaration = *stmt->as<Declare>();
  if (!declaration.value)
    return {};
  Expr place = reference(declaration.variable);
  if (!declaration.value->is<Aggregate>())
    return {assign(place, declaration.value, stmt->location)};
  Variable initial = makeVariable(declaration.variable->name + "_initial", place->type);
  Block result{declare(initial, declaration.value, stmt->location)};
  append(result, copyArray(place, reference(initial), ids));
  return result;
}

} // namespace hmppc::transform
