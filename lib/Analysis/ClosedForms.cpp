#include "ClosedForms.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/Analysis/Steps.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Keeps chains of definitions from doubling an expression at each link.
constexpr unsigned largestValue = 200;
/// Each arm of a helper is followed to the helper's end.
constexpr unsigned mostHelperBranches = 8;
/// For one call in the body. Helpers that each call the next twice would double the work.
constexpr unsigned mostCallsFollowed = 64;

/// `&p[i] < &p[j]` => `i < j`, and likewise for their difference.
Expr withoutPointers(const Expr &expr) {
  const auto *node = expr->as<Binary>();
  if (!node || !node->left->type->isPointer() || node->op == BinaryOp::And ||
      node->op == BinaryOp::Or)
    return expr;
  auto split = [](const Expr &pointer) {
    const auto *address = pointer->as<AddressOf>();
    const auto *element = address ? address->place->as<Index>() : nullptr;
    return element ? *element : Index{pointer, constant(0)};
  };
  Index left = split(node->left);
  Index right = split(node->right);
  if (!sameExpr(left.base, right.base))
    return expr;
  return binary(node->op, convert(left.index, longType()), convert(right.index, longType()));
}

/// The stores at the top of `block`, which it is sure to make.
std::vector<Stmt> certainStores(const Block &block) {
  std::vector<Stmt> stores;
  llvm::copy_if(block, std::back_inserter(stores), [](const Stmt &stmt) {
    return stmt->is<Assign>() && !owningVariable(stmt->as<Assign>()->place);
  });
  return stores;
}

class Evaluator {
public:
  explicit Evaluator(const Function &function) : changes(changesIn(function.body)) {
    for (const Parameter &parameter : function.parameters)
      stable.insert(parameter.variable);
  }

  Block evaluate(const Block &block) {
    Block result;
    for (const Stmt &stmt : block)
      for (const Stmt &made : evaluate(stmt))
        result.push_back(std::make_shared<const StmtNode>(StmtNode{stmt->location, made->node}));
    return result;
  }

private:
  bool isClosed(const Expr &expr) const {
    unsigned size = 0;
    bool calls = false;
    walk(expr, [&](const Expr &part) {
      ++size;
      calls |= part->is<Call>();
    });
    return size <= largestValue && !calls && !readsThroughPointer(expr) &&
           llvm::all_of(freeVariables(expr), [&](const Variable &v) { return stable.contains(v); });
  }

  Expr resolve(const Expr &root, const Substitution &known) const {
    return rewrite(substitute(root, known), [&](const Expr &expr) {
      const auto *call = expr->as<Call>();
      Expr value = call && expr->type->isInteger() ? valueOf(*call) : nullptr;
      return value ? value : withoutPointers(expr);
    });
  }

  Expr valueOf(const Call &call) const {
    callsFollowed = isInHelper ? callsFollowed + 1 : 0;
    if (callsFollowed > mostCallsFollowed)
      return nullptr;
    const llvm::SaveAndRestore within(isInHelper, true);
    const Block &body = call.callee->body;
    unsigned branches = 0;
    walk(body, [&](const Stmt &stmt) { branches += stmt->is<If>(); });
    if (branches > mostHelperBranches || !addressedVariables(body).empty())
      return nullptr;
    Substitution known;
    for (auto [parameter, argument] : llvm::zip_equal(call.callee->parameters, call.arguments))
      known[parameter.variable] = argument;
    Expr value = returnedBy(body, known);
    return value && isClosed(value) ? value : nullptr;
  }

  Expr returnedBy(llvm::ArrayRef<Stmt> block, Substitution known) const {
    for (; !block.empty(); block = block.drop_front()) {
      const Stmt &stmt = block.front();
      if (const auto *exit = stmt->as<Return>())
        return resolve(exit->value, known);
      if (const auto *branch = stmt->as<If>()) {
        auto follow = [&](Block arm) {
          llvm::append_range(arm, block.drop_front());
          return returnedBy(arm, known);
        };
        Expr first = follow(branch->whenTrue);
        Expr second = first ? follow(branch->whenFalse) : nullptr;
        return second ? select(resolve(branch->condition, known), first, second) : nullptr;
      }
      auto [variable, value] = definitionIn(stmt);
      value = value ? resolve(value, known) : nullptr;
      if (!variable || (value && !isClosed(value)))
        return nullptr;
      if (value)
        known[variable] = value;
    }
    return nullptr;
  }

  void set(const Variable &variable, const Expr &value) {
    bool isFollowed = (variable->type->isInteger() || variable->type->isPointer()) &&
                      !changes.addressTaken.contains(variable);
    if (isFollowed && value && isClosed(value))
      values[variable] = value;
    else
      values.erase(variable);
  }

  void forget(const VariableSet &variables) {
    std::erase_if(values, [&](const auto &entry) { return variables.contains(entry.first); });
  }

  Block evaluate(const Stmt &original) {
    if (original->is<BeginMapping>() || original->is<EndMapping>() || original->is<UpdateScratch>())
      return {};
    if (original->is<Label>() || original->is<Case>())
      forget(changes.assigned);
    if (const auto *loop = original->as<While>())
      return evaluate(*loop);
    const auto *store = original->as<Assign>();
    Stmt stmt = store && referencedVariable(store->place)
                    ? makeStmt(Assign{store->place, resolve(store->value, values)})
                    : mapOperands(original, [&](const Expr &e) { return resolve(e, values); });
    if (auto [variable, value] = definitionIn(stmt); variable)
      set(variable, value);
    if (const auto *loop = stmt->as<For>())
      return {evaluate(*loop)};
    if (const auto *branch = stmt->as<If>())
      return evaluate(*branch);
    if (const auto *choice = stmt->as<Switch>())
      return {makeStmt(Switch{choice->value, evaluateAnyPart(choice->body, {stmt})})};
    return {stmt};
  }

  /// For a block of which any part may run, and any part of `around` before or after it.
  Block evaluateAnyPart(const Block &block, const Block &around) {
    forget(assignedVariables(around));
    Substitution before = values;
    Block result = evaluate(block);
    values = before;
    if (contains<Label, Case>(block) && hasOpenJumps(around))
      forget(changes.assigned);
    return result;
  }

  Block evaluate(const If &branch) {
    Substitution before = values;
    If result{branch.condition, evaluate(branch.whenTrue)};
    Substitution afterTrue = std::exchange(values, before);
    result.whenFalse = evaluate(branch.whenFalse);
    Block block{makeStmt(result)};
    bool isPlain = !contains<Label, Case>(block) && !hasOpenJumps(block);
    for (const auto &[variable, second] : std::exchange(values, {})) {
      auto first = afterTrue.find(variable);
      if (first != afterTrue.end() && sameExpr(first->second, second))
        values[variable] = second;
      else if (first != afterTrue.end() && isPlain)
        set(variable, select(branch.condition, first->second, second));
    }
    // What both arms store is stored whatever the condition.
    for (const Stmt &first : isPlain ? certainStores(result.whenTrue) : Block()) {
      const Expr &place = first->as<Assign>()->place;
      auto storesThere = [&](const Stmt &other) {
        return sameExpr(other->as<Assign>()->place, place);
      };
      if (isClosed(addressOf(place)) && llvm::any_of(certainStores(result.whenFalse), storesThere))
        block.push_back(makeStmt(Assign{place, unknown(place->type, block)}));
    }
    return block;
  }

  static Expr unknown(const Type &type, Block &scope) {
    Variable variable = makeVariable("unknown", type);
    scope.insert(scope.begin(), declare(variable));
    return reference(variable);
  }

  /// What each iteration adds to the variables that it steps by a fixed amount.
  Substitution stepsOf(const For &loop, const VariableSet &assigned) {
    std::map<Variable, Variable> starts;
    for (const Variable &variable : assigned)
      if (values.contains(variable))
        starts[variable] = makeVariable(variable->name, values[variable]->type);
    if (starts.empty() || hasOpenJumps(loop.body))
      return {};
    Evaluator trial = *this;
    trial.stable.insert(loop.counter);
    for (const auto &[variable, start] : starts) {
      trial.values[variable] = reference(start);
      trial.stable.insert(start);
    }
    trial.evaluate(loop.body);
    Substitution steps;
    for (const auto &[variable, start] : starts) {
      Expr step = trial.values.contains(variable) ? stepOf(trial.values[variable], start) : nullptr;
      if (step && isClosed(step))
        steps[variable] = step;
    }
    return steps;
  }

  Stmt evaluate(For loop) {
    VariableSet assigned = assignedVariables(loop.body);
    Substitution steps = stepsOf(loop, assigned);
    Substitution starts = values;
    forget(assigned);
    Substitution after = values;
    auto advance = [&](const Expr &count) {
      for (const auto &[variable, step] : steps)
        set(variable, afterSteps(starts[variable], step, count));
    };
    stable.insert(loop.counter);
    For upToHere{.begin = loop.begin, .end = reference(loop.counter), .step = loop.step};
    advance(tripCount(upToHere));
    loop.body = evaluate(loop.body);
    stable.erase(loop.counter);
    values = after;
    advance(simplify(binary(BinaryOp::Max, tripCount(loop), constant(0))));
    return makeStmt(std::move(loop));
  }

  /// The counted loop that `loop` would be if nothing ended it early.
  std::optional<For> longestRun(const While &loop, Variable &stepped) const {
    Expr test = loop.condition;
    while (test->is<Binary>() && test->as<Binary>()->op == BinaryOp::And)
      test = test->as<Binary>()->left;
    const auto *bound = test->as<Binary>();
    if (!loop.testsFirst || loop.advance.size() != 1 || contains<Label>(loop.body) || !bound ||
        bound->op < BinaryOp::Less || bound->op > BinaryOp::GreaterEqual)
      return std::nullopt;
    auto [variable, next] = definitionIn(loop.advance.front());
    VariableSet assigned = assignedVariables(loop.body);
    if (!values.contains(variable) || referencedVariable(bound->left) != variable ||
        !variable->type->isSigned || assigned.contains(variable))
      return std::nullopt;
    assigned.insert(variable);
    Expr amount = stepOf(next, variable);
    int64_t step = amount ? constantValue(amount).value_or(0) : 0;
    bool goesUp = bound->op <= BinaryOp::LessEqual;
    auto varies = [&](const Variable &used) { return assigned.contains(used); };
    Expr end = convert(resolve(bound->right, values), longType());
    if (step == 0 || goesUp != (step > 0) || !isClosed(end) ||
        llvm::any_of(freeVariables(bound->right), varies))
      return std::nullopt;
    if (bound->op == BinaryOp::LessEqual || bound->op == BinaryOp::GreaterEqual)
      end = add(end, goesUp ? 1 : -1);
    stepped = variable;
    return For{.counter = makeVariable(variable->name, longType()),
               .begin = convert(values.at(variable), longType()),
               .end = end,
               .step = step};
  }

  Block evaluate(const While &loop) {
    Block whole{makeStmt(loop)};
    Variable stepped;
    std::optional<For> counted =
        contains<Case>(loop.body) && hasOpenJumps(whole) ? std::nullopt : longestRun(loop, stepped);
    forget(assignedVariables(whole));
    if (!counted) {
      While result = loop;
      result.body = evaluateAnyPart(loop.body, whole);
      result.advance = evaluateAnyPart(loop.advance, whole);
      result.condition = resolve(loop.condition, values);
      if (loop.testsFirst || !hasOpenJumps(loop.body))
        return {makeStmt(std::move(result))};
      // The body may end the loop before its first test.
      return {perhaps({makeStmt(std::move(result))})};
    }
    Substitution before = values;
    stable.insert(counted->counter);
    values[stepped] = convertExactly(reference(counted->counter), stepped->type);
    counted->body = evaluate(makeStmt(If{loop.condition, loop.body}));
    stable.erase(counted->counter);
    values = before;
    return {perhaps({makeStmt(std::move(*counted))})};
  }

  /// Nothing in it is certain to run.
  static Stmt perhaps(Block body) { return makeStmt(While{constant(1), std::move(body)}); }

  VariableChanges changes;
  VariableSet stable; ///< Parameters, and the counters of the loops around.
  Substitution values;
  mutable unsigned callsFollowed = 0;
  mutable bool isInHelper = false;
};

} // namespace

Block inClosedForm(const Function &function) {
  return Evaluator(function).evaluate(function.body);
}

} // namespace hmppc::analysis
