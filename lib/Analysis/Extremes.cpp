#include "hmppc/Analysis/Extremes.h"

#include "Updates.h"
#include "hmppc/Analysis/Folds.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// The contest of a branch that holds the only assignment to its best value.
std::optional<Contest> soleContest(const If &branch, const Block &body) {
  std::vector<Variable> carried = carriedScalars(body);
  auto contest = contestOf(branch.condition, [&](const Variable &variable) {
    return llvm::is_contained(carried, variable);
  });
  if (!contest || contest->takesUnordered ||
      !assignedVariables(branch.whenTrue).contains(contest->best))
    return std::nullopt;
  size_t assignments = 0;
  walk(body, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    assignments += store && referencedVariable(store->place) == contest->best;
  });
  return assignments == 1 ? contest : std::nullopt;
}

} // namespace

Expr premiseOfSeparateExtremes(const Stmt &stmt, const Block &body) {
  const auto *outer = stmt->as<If>();
  const auto *inner =
      outer && outer->whenFalse.size() == 1 ? outer->whenFalse.front()->as<If>() : nullptr;
  if (!inner || !inner->whenFalse.empty())
    return nullptr;
  std::optional<Contest> high = soleContest(*outer, body);
  std::optional<Contest> low = soleContest(*inner, body);
  if (!high || !low || !sameExpr(high->candidate, low->candidate) ||
      !sameType(high->best->type, low->best->type))
    return nullptr;
  if (high->comparison < low->comparison)
    std::swap(high, low);
  bool areOpposed = high->comparison >= BinaryOp::Greater && low->comparison < BinaryOp::Greater;
  bool mayBothWin =
      high->comparison == BinaryOp::GreaterEqual && low->comparison == BinaryOp::LessEqual;
  // The updates keep the two in order. No candidate beats a NaN.
  return areOpposed && !mayBothWin ? logicalNot(less(reference(high->best), reference(low->best)))
                                   : nullptr;
}

} // namespace hmppc::analysis
