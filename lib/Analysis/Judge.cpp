#include "Judge.h"

#include "Refinement.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace hmppc::analysis {

using namespace ir;
using Answer = Verdict::Answer;

Judge::Judge(AccessModel &model, const Access &earlier, const Access &later, const isl::set &hazard,
             const isl::set &conflicts)
    : model(model), earlier(earlier), later(later), hazard(hazard), conflicts(conflicts) {}

Answer Judge::forPlanner() {
  if (!isLocated() || !Refinement::mayHelp(model, conflicts))
    return Answer::Unknown;
  Refinement refinement(model, earlier, later, hazard);
  if (!model.context.mayAssume() && refinement.remainsWithMostWrapping())
    return Answer::Unknown;
  if (refinement.remainsWithoutWrapping())
    return Answer::Unknown;
  return assumeModestParameters(refinement.possible()) ? Answer::Safe : Answer::Unknown;
}

Answer Judge::forDirective(const For &loop) {
  bool isSure = earlier.isCertain && later.isCertain && isLocated();
  bool isExact = isSure && model.isExact(conflicts);
  if (!isExact && collidesAnyway(loop))
    return Answer::Violated;
  if (isSure && Refinement::mayHelp(model, conflicts)) {
    // It has a quota of its own. Plain arithmetic that outlasts it is not trusted.
    model.sets.resetQuota();
    std::optional<Answer> answer;
    try {
      answer = afterCloserLook();
    } catch (const isl::exception &) {
      answer.reset();
    }
    model.sets.resetQuota();
    if (answer && (answer != Answer::Unknown || !isExact))
      return *answer;
    if (!answer && !isExact && model.isPlainArithmetic(conflicts))
      return Answer::TooComplex;
  }
  if (!isExact)
    return unrefuted();
  return weigh(model.invariantsOf(conflicts), realisticInvariants(false), model.sets.everything());
}

Answer Judge::unrefuted() const {
  return model.context.trustsDirectives() ? Answer::Unknown : Answer::Violated;
}

Answer Judge::afterCloserLook() {
  Refinement refinement(model, earlier, later, hazard);
  isl::set possible = refinement.possible();
  if (possible.is_empty())
    return Answer::Safe;
  isl::set shown = model.invariantsOf(refinement.shown(), true);
  isl::set ofTheSameUnknowns = isl::set::universe(shown.space());
  isl::set realistic =
      refinement.withoutWrapping(realisticInvariants(true).intersect(ofTheSameUnknowns));
  Answer answer =
      shown.is_empty() ? unrefuted() : weigh(shown, realistic, refinement.rangesIn(shown));
  if (answer == Answer::Violated)
    return answer;
  if (isl::set wrapping = refinement.throughWrapping();
      !wrapping.is_empty() && assumeModestParameters(wrapping))
    model.context.noteWrongDirective();
  return answer;
}

/// The directive is wrong for these `invariants`.
Answer Judge::weigh(const isl::set &invariants, const isl::set &realistic, const isl::set &ranges) {
  bool isAlways = realistic.is_subset(invariants) || !model.context.mayAssume();
  bool isTested = !isAlways && assumeAgainst(invariants, realistic, ranges);
  if (!isAlways && !isTested && !model.restsOnParameters(invariants))
    return unrefuted();
  model.context.noteWrongDirective();
  return isTested ? Answer::Safe : Answer::Violated;
}

isl::set Judge::realisticInvariants(bool keepsFunctions) {
  return model.realisticInvariants(earlier, keepsFunctions)
      .intersect(model.realisticInvariants(later, keepsFunctions));
}

bool Judge::assumeAgainst(isl::set bad, const isl::set &realistic, const isl::set &ranges) {
  // The model takes `a[u + back]` for a sum, which an `unsigned` that stands for -1 would belie.
  for (const Access *access : {&earlier, &later}) {
    for (const Polynomial::Term &term : access->position.offset.terms()) {
      const Expr &addend = term.factors.front();
      if (term.factors.size() == 1 && !addend->type->isSigned && addend->type->bits == 32 &&
          llvm::all_of(freeVariables(addend),
                       [&](const Variable &variable) {
                         return model.context.pointsTo().isParameter(variable);
                       }) &&
          !mayTrap(addend))
        bad = bad.unite(model.sets.value(Polynomial::atom(addend), Side::First)
                            .gt_set(model.sets.number(std::numeric_limits<int>::max())));
    }
  }
  // `7 * i % n` repeats only where 7 divides `n`, which a test without divisions cannot tell.
  bool needsDivision = !isl::manage(isl_set_remove_divs(bad.copy())).is_subset(bad);
  Expr exact = needsDivision && model.restsOnParameters(bad) && !realistic.is_subset(bad)
                   ? model.sets.toExpr(bad.gist(ranges).coalesce())
                   : nullptr;
  Expr condition = exact ? logicalNot(exact) : model.conditionAgainst(bad, realistic, ranges);
  if (condition)
    model.context.assume(condition);
  return condition != nullptr;
}

/// Rules out `bad` by plain bounds on as few parameters as it takes.
bool Judge::assumeModestParameters(const isl::set &bad) {
  constexpr int64_t greatest = std::numeric_limits<int>::max();
  constexpr std::pair<int64_t, int64_t> ranges[] = {
      {-greatest, greatest}, {0, greatest}, {0, greatest / 2}, {1, greatest / 2}};
  if (bad.is_empty())
    return true;
  if (!model.context.mayAssume())
    return false;
  for (auto [least, most] : ranges) {
    std::vector<Expr> bounds;
    for (const IntegerSets::Unknown &unknown : model.sets.unknownsIn(bad)) {
      const Expr &factor = unknown.factors.front();
      if (unknown.factors.size() > 1 || !model.isTestable(unknown) || factor->is<Convert>())
        continue;
      Expr value = convertExactly(factor, longType());
      bounds.push_back(binary(BinaryOp::GreaterEqual, value, constant(least)));
      bounds.push_back(lessEqual(value, constant(most)));
    }
    auto suffices = [&](const std::vector<Expr> &some) {
      return bad.intersect(model.sets.holds(some, Side::First)).is_empty();
    };
    if (!suffices(bounds))
      continue;
    for (size_t position = bounds.size(); position-- > 0;) {
      std::vector<Expr> fewer = bounds;
      fewer.erase(fewer.begin() + position);
      if (suffices(fewer))
        bounds = fewer;
    }
    for (const Expr &bound : bounds)
      model.context.assume(bound);
    return true;
  }
  return false;
}

/// Whatever the data, iterations that all reach for the same places cannot be independent. Nor can
/// those that share a work array, which the user may have taken to be private.
bool Judge::collidesAnyway(const For &loop) const {
  bool isLocal = !model.context.pointsTo().isParameter(earlier.object);
  return isLocated() ? staysPut(earlier, loop, isLocal) && staysPut(later, loop, isLocal) : isLocal;
}

/// Whether the access reaches the same places in each iteration of `loop`.
bool Judge::staysPut(const Access &access, const For &loop, bool unknownsStay) const {
  VariableSet moving = unknownsStay ? VariableSet() : model.list.unknowns;
  moving.insert(loop.counter);
  auto moves = [&](const Expr &expr) { return mentionsAny(expr, moving); };
  for (const For &inner : access.headers)
    if (moves(inner.begin) && (moves(inner.end) || std::abs(inner.step) != 1))
      moving.insert(inner.counter);
  auto partMoves = [&](const Polynomial &part) { return moves(part.toExpr(longType())); };
  return !partMoves(access.position.offset) && llvm::none_of(access.position.within, partMoves);
}

} // namespace hmppc::analysis
