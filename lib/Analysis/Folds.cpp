#include "hmppc/Analysis/Folds.h"

#include "Summaries.h"
#include "Taint.h"
#include "Updates.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Print.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::analysis {

using namespace ir;
using Kind = Fold::Kind;

namespace {

std::string inQuotes(const Variable &variable) {
  return "'" + variable->name + "'";
}

/// Whether converting `value` to `type` changes nothing.
bool fits(const Expr &value, const Type &type) {
  Expr bare = withoutWidening(value);
  if (const auto *call = bare->as<MathCall>(); call && call->name == "fabs")
    return fits(call->arguments.front(), type);
  return withoutWidening(convert(bare, type)) == bare;
}

/// `v = fmax(v, x)`
std::optional<ReduceOp> extremeOf(Expr value, const Variable &total) {
  if (const auto *narrowing = value->as<Convert>())
    value = narrowing->operand;
  const auto *call = value->as<MathCall>();
  if (!call || !total->type->isFloating() ||
      !llvm::is_contained({"fmin", "fminf", "fmax", "fmaxf"}, call->name))
    return std::nullopt;
  ReduceOp op = call->name.starts_with("fmin") ? ReduceOp::Min : ReduceOp::Max;
  auto holdsTotal = [&](const Expr &argument) { return mentions(argument, total); };
  if (llvm::count_if(call->arguments, holdsTotal) != 1)
    return std::nullopt;
  Expr partial = withoutWidening(*llvm::find_if(call->arguments, holdsTotal));
  bool isOwn = partial->type->bits >= total->type->bits &&
               (partial->is<Reference>() || extremeOf(partial, total) == op);
  return isOwn ? std::optional(op) : std::nullopt;
}

/// `if (restart || (tests[0] && tests[1] ...)) total = candidate;`
struct ChoosingBranch {
  Variable total;
  Expr restart;
  std::vector<Expr> tests;
  Expr contest; ///< The one of the tests that compares the candidate with the total.
  Expr candidate;
};

class FoldFinder {
public:
  FoldFinder(const Block &body, const PointsTo &pointsTo, const FoldRules &rules, bool isScan)
      : body(body), rules(rules), found{.carried = carriedScalars(body), .isScan = isScan},
        taint(body, found.carried, pointsTo, isScan), locals(declaredVariables(body)) {}

  bool storesCarriedValues() const {
    bool stores = false;
    walk(body, [&](const Stmt &stmt) {
      const auto *store = stmt->as<Assign>();
      stores |= store && !carriedBy(stmt) && !taint.isLocal(*store) && isReached(stmt);
    });
    return stores;
  }

  std::variant<FoldedBody, std::string> run() {
    walk(body, [&](const Stmt &stmt) { examine(stmt); });
    for (const Variable &variable : found.carried)
      classify(variable);
    if (!objection.empty())
      return objection;
    for (const Fold &fold : found.folds) {
      auto part = std::make_shared<FoldSummary>(fold, found.summary);
      parts[fold.total] = part;
      for (const Variable &companion : fold.companions)
        parts[companion] = part;
    }
    found.summary.step = stepOf(body);
    return found;
  }

private:
  bool isReached(const Stmt &stmt) const { return taint.reaches(stmt) || taint.depthAt(stmt) > 0; }

  Variable carriedBy(const Stmt &stmt) const {
    const auto *store = stmt->as<Assign>();
    Variable target = store ? referencedVariable(store->place) : nullptr;
    return llvm::is_contained(found.carried, target) ? target : nullptr;
  }

  void object(const std::string &reason) {
    if (objection.empty())
      objection = reason;
  }

  /// Parents come first, so a choice has claimed its assignments before they are seen.
  void examine(const Stmt &stmt) {
    if (stmt->is<If>() && taint.depthAt(stmt) == 0 && taint.reaches(stmt))
      examineChoice(stmt);
    bool jumps = stmt->is<Goto>() || stmt->is<Label>() || stmt->is<Break>() || stmt->is<Continue>();
    if (jumps && taint.depthAt(stmt) > 0)
      object("a jump rests on a value that it carries");
    Variable target = carriedBy(stmt);
    if (!target || chosen.contains(stmt.get()))
      return;
    if (taint.depthAt(stmt) > 0)
      object("whether " + inQuotes(target) + " changes rests on earlier iterations");
    else if (taint.reaches(stmt, stmt->as<Assign>()->value, target))
      object("what it folds into " + inQuotes(target) + " rests on earlier iterations, or stores");
    updates[target].push_back(stmt);
  }

  /// A run makes choices that the whole loop would not, and must be able to. So `a[i - 1]` will
  /// not do, unless each iteration uses that subscript.
  bool maySpeculate(const Expr &expr, const Expr &test) const {
    std::vector<Expr> used;
    auto note = [&](const Expr &operand) {
      forEachCertainLoad(operand, [&](Expr place) {
        while (const auto *member = place->as<Member>())
          place = member->base;
        llvm::append_range(used, subscriptsOf(place));
      });
    };
    note(test);
    for (const Stmt &stmt : body)
      forEachOperand(stmt, note);
    auto isInRange = [&](const Expr &subscript) {
      auto isIt = [&](const Expr &other) { return sameExpr(other, subscript); };
      return !mayTrap(subscript) && !mentionsAny(subscript, locals) &&
             (subscript->is<Reference>() || constantValue(subscript) || llvm::any_of(used, isIt));
    };
    bool isSafe = true;
    walk(expr, [&](const Expr &part) {
      const auto *element = part->as<Index>();
      isSafe &= !mayTrapByItself(part) && (!element || isInRange(element->index));
    });
    return isSafe;
  }

  static bool storesCandidate(const Contest &contest, const Expr &stored, bool hasCompanions) {
    const Type &type = contest.best->type;
    const auto *conversion = stored->as<Convert>();
    Expr candidate = withoutWidening(contest.candidate);
    if (!sameExpr(withoutWidening(stored), candidate) &&
        !(conversion && sameExpr(withoutWidening(conversion->operand), candidate)))
      return false;
    // Rounding keeps the order of candidates, though not which of them comes first.
    return isNumber(type) &&
           (fits(candidate, type) ||
            (type->isFloating() && candidate->type->isFloating() && !hasCompanions));
  }

  void examineChoice(const Stmt &stmt) {
    const If &branch = *stmt->as<If>();
    auto isTainted = [&](const Expr &test) { return taint.reaches(stmt, test); };
    const auto *either = branch.condition->as<Binary>();
    bool restarts = either && either->op == BinaryOp::Or && !isTainted(either->left);
    std::vector<Expr> tests = conjunctsOf(restarts ? either->right : branch.condition);
    auto test = llvm::find_if(tests, isTainted);
    auto contest = contestOf(*test, [&](const Variable &variable) {
      return llvm::is_contained(found.carried, variable);
    });
    auto isHarmless = [&](const Expr &expr) { return maySpeculate(expr, *test); };
    if (!contest || isTainted(contest->candidate) || llvm::count_if(tests, isTainted) > 1 ||
        !std::all_of(test + 1, tests.end(), isHarmless))
      return;

    bool seeksGreatest = contest->comparison >= BinaryOp::Greater;
    Fold fold{.kind = Kind::Choice,
              .total = contest->best,
              .op = seeksGreatest ? ReduceOp::Max : ReduceOp::Min,
              .comparison = contest->comparison,
              .takesUnordered = contest->takesUnordered};
    Block assignments;
    Expr stored;
    for (const Stmt &inner : branch.whenTrue) {
      Variable target = carriedBy(inner);
      if (!target)
        continue;
      const Expr &value = inner->as<Assign>()->value;
      if (taint.reaches(inner, value) || (target == fold.total ? !!stored : !isHarmless(value)))
        return;
      assignments.push_back(inner);
      if (target == fold.total)
        stored = value;
      else if (!llvm::is_contained(fold.companions, target))
        fold.companions.push_back(target);
    }
    if (!stored || !storesCandidate(*contest, stored, !fold.companions.empty()))
      return;
    Fold &known = choices.try_emplace(fold.total, fold).first->second;
    if (known.comparison != fold.comparison || known.takesUnordered != fold.takesUnordered ||
        known.companions != fold.companions)
      return;
    known.restarts |= restarts;
    contests[stmt.get()] = {fold.total, restarts ? either->left : constant(0), tests, *test,
                            contest->candidate};
    for (const Stmt &assignment : assignments)
      chosen.insert(assignment.get());
  }

  void classify(const Variable &total) {
    auto accompanies = [&](const auto &choice) {
      return llvm::is_contained(choice.second.companions, total);
    };
    size_t leaders = llvm::count_if(choices, accompanies);
    const Block &own = updates[total];
    if (!isNumber(total->type) && total->type->kind != TypeNode::Kind::Bool) {
      object(inQuotes(total) + " carries more than a number");
    } else if (leaders > 1 || (leaders == 1 && (!own.empty() || choices.contains(total)))) {
      object(inQuotes(total) + " is set along with an extreme, and elsewhere too");
    } else if (leaders == 0) {
      if (std::optional<Fold> fold = foldOf(total, own))
        found.folds.push_back(*fold);
      else
        object(inQuotes(total) + " carries a value in a way that cannot be regrouped");
    }
  }

  std::optional<Fold> foldOf(const Variable &total, const Block &own) {
    Block steps;
    llvm::copy_if(own, std::back_inserter(steps),
                  [&](const Stmt &stmt) { return mentions(stmt->as<Assign>()->value, total); });
    Fold fold{Kind::Latest, total, steps.size() < own.size()};
    if (auto choice = choices.find(total); choice != choices.end()) {
      choice->second.restarts |= fold.restarts;
      bool isFit = steps.empty() && (own.empty() || choice->second.companions.empty());
      return isFit ? std::optional(choice->second) : std::nullopt;
    }
    if (steps.empty())
      return fold;
    std::optional<Fold> linear = asLinear(fold, steps);
    if (linear && total->type->isInteger())
      return linear;
    if (linear && !linear->scales && rules.compensated.contains(total))
      return Fold{Kind::Compensated, total};
    if (std::optional<Fold> accumulation = asAccumulation(fold, steps))
      return accumulation;
    if (linear && !rules.mayExpand)
      object("regrouping the recurrence of " + inQuotes(total) +
             " would multiply out its sums, which only --fp=fast allows");
    return linear;
  }

  static std::optional<Fold> asLinear(Fold fold, const Block &steps) {
    fold.kind = Kind::Linear;
    fold.scales = fold.restarts;
    for (const Stmt &stmt : steps) {
      auto update = isNumber(fold.total->type) ? linearUpdate(stmt->as<Assign>()->value, fold.total)
                                               : std::nullopt;
      if (!update)
        return std::nullopt;
      fold.scales |= update->factor != nullptr;
    }
    return fold;
  }

  std::optional<Fold> asAccumulation(Fold fold, const Block &steps) {
    for (ReduceOp op : {ReduceOp::Min, ReduceOp::Max}) {
      auto isOwn = [&](const Stmt &stmt) {
        return extremeOf(stmt->as<Assign>()->value, fold.total) == op;
      };
      if (llvm::all_of(steps, isOwn))
        return Fold{Kind::Extreme, fold.total, fold.restarts, op};
    }
    std::optional<ReduceOp> op = findOperator(steps, fold.total);
    if (!op)
      return std::nullopt;
    bool rounds = fold.total->type->isFloating() && *op <= ReduceOp::Multiply;
    if (rounds && !rules.mayReorderTerms)
      object("--fp=strict keeps the terms of " + inQuotes(fold.total) + " in order");
    return Fold{Kind::Accumulation, fold.total, fold.restarts, *op};
  }

  Block stepOf(const Block &block) const {
    Block step;
    for (const Stmt &stmt : block) {
      const auto *store = stmt->as<Assign>();
      const auto *declaration = stmt->as<Declare>();
      if (Variable target = carriedBy(stmt))
        append(step, parts.at(target)->update(stmt, chosen.contains(stmt.get())));
      else if (contests.contains(stmt.get()))
        append(step, stepOfChoice(stmt));
      else if (isReached(stmt) || (declaration && taint.holds(declaration->variable)))
        continue;
      else if (!store ||
               (taint.isLocal(*store) ? !taint.holds(owningVariable(store->place)) : !found.isScan))
        step.push_back(mapBlocks(stmt, [&](const Block &inner) { return stepOf(inner); }));
    }
    return step;
  }

  Block stepOfChoice(const Stmt &stmt) const {
    auto [total, restart, tests, test, candidate] = contests.at(stmt.get());
    const FoldSummary &part = *parts.at(total);
    llvm::replace(tests, test, part.contest(test, candidate));
    Block restarting = stepOf(stmt->as<If>()->whenTrue);
    append(restarting, part.noteRestart());
    return guard(restart, restarting, guard(allOf(tests), stepOf(stmt->as<If>()->whenTrue)));
  }

  const Block &body;
  const FoldRules &rules;
  FoldedBody found;
  Taint taint;
  VariableSet locals;
  std::string objection;
  std::map<Variable, Block> updates; ///< But for those of choices.
  std::map<Variable, Fold> choices;
  std::map<const StmtNode *, ChoosingBranch> contests;
  std::set<const StmtNode *> chosen;
  std::map<Variable, std::shared_ptr<FoldSummary>> parts;
};

} // namespace

std::vector<Variable> carriedScalars(const Block &body) {
  VariableSet assigned = assignedVariables(body);
  std::vector<Variable> carried = freeVariables(body);
  std::erase_if(carried, [&](const Variable &variable) {
    return !assigned.contains(variable) || isAggregate(variable->type);
  });
  return carried;
}

std::variant<FoldedBody, std::string> findFolds(const Block &body, const PointsTo &pointsTo,
                                                const FoldRules &rules) {
  VariableSet addressed = addressedVariables(body);
  for (const Variable &variable : carriedScalars(body))
    if (pointsTo.escapes(variable) || addressed.contains(variable))
      return "a pointer may reach " + inQuotes(variable);
  FoldFinder reduction(body, pointsTo, rules, false);
  if (!reduction.storesCarriedValues())
    return reduction.run();
  if (contains<Label>(body))
    return "it would be a scan, but holds a label";
  // The planner marks the updates of bins as atomic too, so the message names only the place.
  Expr contested;
  walk(body, [&](const Stmt &stmt) {
    if (const auto *store = stmt->as<Assign>(); store && store->atomic)
      contested = store->place;
  });
  if (contested)
    return "it would be a scan, but several iterations may update '" + toString(contested) + "'";
  return FoldFinder(body, pointsTo, rules, true).run();
}

std::string describe(const Fold &fold) {
  static constexpr const char *names[] = {"sum", "product", "minimum",     "maximum",    "'&'",
                                          "'|'", "'^'",     "conjunction", "disjunction"};
  std::string name = names[static_cast<size_t>(fold.op)];
  if (fold.kind == Kind::Latest)
    return "the latest " + inQuotes(fold.total);
  if (fold.kind == Kind::Compensated)
    name = "compensated sum";
  if (fold.scales)
    name = "linear recurrence";
  else if (fold.restarts)
    name = "segmented " + name;
  std::vector<std::string> companions;
  llvm::transform(fold.companions, std::back_inserter(companions), inQuotes);
  return "the " + name + " " + inQuotes(fold.total) +
         (companions.empty() ? "" : " with " + llvm::join(companions, " and "));
}

} // namespace hmppc::analysis
