#include "Refinement.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// A launch test computes in `long`, and must itself stay clear of overflow.
constexpr int64_t greatestTested = int64_t{1} << 60;

constexpr size_t mostProbedCounters = 4;
constexpr int64_t greatestProbedValue = 15;
constexpr unsigned valuesOfEachCounter = 3;
constexpr unsigned mostWitnesses = 6;

int64_t leastOf(const Type &type) {
  return type->isSigned ? std::max(llvm::minIntN(type->bits), -greatestTested) : 0;
}

int64_t greatestOf(const Type &type) {
  return std::min(llvm::maxIntN(std::min(type->bits + !type->isSigned, 64U)), greatestTested);
}

bool isIntegerConversion(const Expr &expr) {
  return expr->is<Convert>() && expr->type->isInteger() &&
         expr->as<Convert>()->operand->type->isInteger();
}

/// The value of a conversion or of unsigned arithmetic, before it is cut to the size of its type.
std::optional<Polynomial> beforeWrapping(const Expr &expr) {
  if (isIntegerConversion(expr))
    return Polynomial::of(expr->as<Convert>()->operand);
  const auto *node = expr->as<Binary>();
  if (!node || !expr->type->isInteger() || expr->type->isSigned)
    return std::nullopt;
  auto operand = [](const Expr &side) {
    auto value = constantValue(side);
    return Polynomial::of(value ? constant(*value, integerType(side->type->bits, true)) : side);
  };
  switch (node->op) {
  case BinaryOp::Add:
    return operand(node->left) + operand(node->right);
  case BinaryOp::Subtract:
    return operand(node->left) - operand(node->right);
  case BinaryOp::Multiply:
    return operand(node->left) * operand(node->right);
  default:
    return std::nullopt;
  }
}

/// `(int)(i * n + j)` => `i * n + j`, so that its rows show.
Polynomial withoutNarrowing(const Polynomial &subscript) {
  Polynomial result(subscript.constant());
  for (const Polynomial::Term &term : subscript.terms()) {
    Polynomial product(term.coefficient);
    for (const Expr &factor : term.factors)
      product = product * Polynomial::atom(factor);
    const Expr &only = term.factors.front();
    if (term.factors.size() == 1 && isIntegerConversion(only) && only->type->bits >= 32) {
      Polynomial inner = Polynomial::of(only->as<Convert>()->operand, Polynomial::Reading::Address);
      if (inner.degree() > 1)
        product = inner * term.coefficient;
    }
    result = result + product;
  }
  return result;
}

const Binary *divisionIn(const IntegerSets::Unknown &unknown) {
  const Expr &factor = unknown.factors.front();
  const auto *node = factor->as<Binary>();
  bool divides = node && (node->op == BinaryOp::Divide || node->op == BinaryOp::Remainder);
  return divides && unknown.side && unknown.factors.size() == 1 && factor->type->isInteger()
             ? node
             : nullptr;
}

/// The quotients for which a division is worked out. `(6 * i) % n` first repeats at `i = n / p`, if
/// `n` shares the prime `p` with 6, and the quotient is then `6 / p`.
std::set<int64_t> telltaleQuotients(const Binary &division) {
  constexpr int64_t greatestTriedPrime = 1 << 16;
  constexpr size_t mostQuotients = 6;
  std::set<int64_t> quotients{0, 1};
  Polynomial dividend = Polynomial::of(division.left);
  for (const Polynomial::Term &term : dividend.terms()) {
    int64_t rest = division.op == BinaryOp::Remainder ? term.coefficient : 1;
    for (int64_t prime = 2;
         prime <= std::min(rest, greatestTriedPrime) && quotients.size() < mostQuotients; ++prime) {
      if (rest % prime == 0)
        quotients.insert(term.coefficient / prime);
      while (rest % prime == 0)
        rest /= prime;
    }
  }
  return quotients;
}

bool isKnownInPart(const IntegerSets::Unknown &unknown) {
  return divisionIn(unknown) ||
         (unknown.factors.size() == 1 && beforeWrapping(unknown.factors.front()));
}

} // namespace

Refinement::Refinement(AccessModel &model, const Access &earlier, const Access &later,
                       const isl::set &hazard)
    : model(model), sets(model.sets) {
  isl::set where = hazard.intersect(model.domain(earlier, Side::First))
                       .intersect(model.domain(later, Side::Second));
  rough = meeting(earlier, later, where, false);
  known = withMeanings(meeting(earlier, later, where, true), Scope::WhereKnown);
}

bool Refinement::mayHelp(const AccessModel &model, const isl::set &conflicts) {
  return model.sets.involves(conflicts, [&](const Unknown &unknown) {
    return isKnownInPart(unknown) || (model.isOpaque(unknown) && !model.restsOnData(unknown));
  });
}

isl::set Refinement::possible() {
  return withMeanings(withLawsOfDivision(rough), Scope::Everywhere);
}

bool Refinement::remainsWithoutWrapping() {
  return !known.is_empty() ||
         !withMeanings(withLawsOfDivision(rough), Scope::WithoutWrapping).is_empty();
}

bool Refinement::remainsWithMostWrapping() {
  bool remains = false;
  withLawsOfDivision(rough).foreach_basic_set([&](const isl::basic_set &piece) {
    remains = remains || !withMeanings(piece, Scope::MostWrapping).is_empty();
  });
  return remains;
}

/// Equal remainders come from dividends that are equal, as they are if the quotients are too, or a
/// whole divisor apart.
isl::set Refinement::lawOfRemainders(const Unknown &first, const Unknown &second,
                                     const std::vector<Unknown> &all) {
  const Binary &left = *divisionIn(first);
  const Binary &right = *divisionIn(second);
  isl::pw_aff divisor = sets.value(left.right, Side::First);
  isl::pw_aff size = divisor.max(divisor.neg());
  isl::pw_aff gap = sets.value(left.left, Side::First).sub(sets.value(right.left, Side::Second));
  isl::set apart = gap.ge_set(size).unite(gap.neg().ge_set(size));
  auto quotientOf = [&](const Binary &remainder, Side side) {
    return llvm::find_if(all, [&](const Unknown &other) {
      const Binary *division = divisionIn(other);
      return division && other.side == side && division->op == BinaryOp::Divide &&
             sameExpr(division->left, remainder.left) && sameExpr(division->right, remainder.right);
    });
  };
  auto firstQuotient = quotientOf(left, Side::First);
  auto secondQuotient = quotientOf(right, Side::Second);
  if (firstQuotient != all.end() && secondQuotient != all.end())
    apart = apart.intersect(sets.value(*firstQuotient).ne_set(sets.value(*secondQuotient)));
  return sets.value(first)
      .ne_set(sets.value(second))
      .unite(gap.eq_set(sets.number(0)))
      .unite(apart);
}

isl::set Refinement::withLawsOfDivision(isl::set set) {
  std::vector<Unknown> all = sets.unknownsIn(set);
  auto remainders = llvm::make_filter_range(all, [&](const Unknown &unknown) {
    const Binary *division = divisionIn(unknown);
    return division && division->op == BinaryOp::Remainder && !sets.isSided(division->right);
  });
  isl::pw_aff zero = sets.number(0);
  for (const Unknown &first : remainders) {
    const Binary &division = *divisionIn(first);
    isl::pw_aff rest = sets.value(first);
    isl::pw_aff divisor = sets.value(division.right, Side::First);
    isl::set isSmall = rest.ge_set(zero).intersect(rest.lt_set(divisor.max(divisor.neg())));
    // A remainder by zero may stand in a branch that is not taken.
    isl::set isExempt =
        sets.value(division.left, *first.side).lt_set(zero).unite(divisor.eq_set(zero));
    set = set.intersect(isExempt.unite(isSmall));
    for (const Unknown &product : all)
      if (!product.side && llvm::any_of(product.factors, [&](const Expr &factor) {
            return sameExpr(factor, division.right);
          }))
        set = set.intersect(divisor.ne_set(zero).unite(sets.value(product).eq_set(zero)));
    for (const Unknown &second : remainders)
      if (first.side == Side::First && second.side == Side::Second &&
          sameExpr(division.right, divisionIn(second)->right))
        set = set.intersect(lawOfRemainders(first, second, all)).coalesce();
  }
  return set;
}

isl::set Refinement::rangesIn(const isl::set &set) {
  isl::set ranges = sets.everything();
  for (const Unknown &unknown : sets.unknownsIn(set)) {
    const Type &type = unknown.factors.front()->type;
    if (unknown.factors.size() > 1 || !type->isInteger() || type->bits > 32)
      continue;
    ranges = ranges.intersect(sets.value(unknown).le_set(sets.number(greatestOf(type))));
    // In a subscript, an `unsigned` may stand for a negative number.
    if (type->isSigned || type->bits < 32)
      ranges = ranges.intersect(sets.value(unknown).ge_set(sets.number(leastOf(type))));
  }
  return ranges;
}

std::optional<Refinement::Meaning> Refinement::meaningOf(const Unknown &unknown) {
  if (const Binary *division = divisionIn(unknown))
    return meaningOfDivision(unknown, *division);
  if (!isKnownInPart(unknown))
    return std::nullopt;
  Polynomial unwrapped = *beforeWrapping(unknown.factors.front());
  return meaningOfWrapping(unknown, sets.value(unwrapped, unknown.side.value_or(Side::First)));
}

Refinement::Meaning Refinement::meaningOfWrapping(const Unknown &unknown,
                                                  const isl::pw_aff &unwrapped) {
  const Type &type = unknown.factors.front()->type;
  isl::pw_aff least = sets.number(leastOf(type));
  if (type->bits < 32) {
    isl::pw_aff wrapped = unwrapped.sub(least).mod(int64_t{1} << type->bits).add(least);
    return {sets.everything(), sets.value(unknown).eq_set(wrapped)};
  }
  // A launch test sees the upper half of a 64-bit unsigned type as negative.
  const Expr &factor = unknown.factors.front();
  if (factor->is<Convert>() && !factor->as<Convert>()->operand->type->isSigned)
    least = sets.number(0);
  return {unwrapped.ge_set(least).intersect(unwrapped.le_set(sets.number(greatestOf(type)))),
          sets.value(unknown).eq_set(unwrapped), true};
}

Refinement::Meaning Refinement::meaningOfDivision(const Unknown &unknown, const Binary &division) {
  isl::pw_aff dividend = sets.value(division.left, *unknown.side);
  isl::pw_aff divisor = sets.value(division.right, *unknown.side);
  Meaning meaning{sets.nothing(), sets.nothing()};
  for (int64_t quotient : telltaleQuotients(division)) {
    isl::pw_aff rest = dividend.sub(divisor.scale(quotient));
    isl::set piece = rest.ge_set(sets.number(0)).intersect(rest.lt_set(divisor));
    isl::pw_aff result = division.op == BinaryOp::Divide ? sets.number(quotient) : rest;
    meaning.region = meaning.region.unite(piece);
    meaning.equation = meaning.equation.unite(piece.intersect(sets.value(unknown).eq_set(result)));
  }
  meaning.region = meaning.region.coalesce();
  return meaning;
}

isl::set Refinement::withMeanings(isl::set set, Scope scope) {
  std::set<std::string> done;
  // A meaning may bring in unknowns that have their own.
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Unknown &unknown : sets.unknownsIn(set)) {
      auto meaning = done.insert(unknown.name).second ? meaningOf(unknown) : std::nullopt;
      if (!meaning || (scope != Scope::WhereKnown && divisionIn(unknown)))
        continue;
      isl::set cases = meaning->region.intersect(meaning->equation);
      bool staysWithin =
          scope == Scope::WhereKnown || (scope == Scope::WithoutWrapping && meaning->wrapsOutside);
      if (!staysWithin) {
        const isl::set outside = meaning->region.complement();
        const bool leaves = scope == Scope::MostWrapping && !set.is_disjoint(outside);
        cases = leaves ? outside : cases.unite(outside);
      }
      set = set.intersect(cases);
      set = set.intersect(rangesIn(set)).coalesce();
      grew = true;
    }
  }
  return set;
}

isl::set Refinement::withoutWrapping(const isl::set &invariants) {
  return withMeanings(invariants.intersect(rangesIn(invariants)), Scope::WhereKnown);
}

isl::set Refinement::throughWrapping() {
  isl::set all = possible();
  isl::set wraps = sets.nothing();
  for (const Unknown &unknown : sets.unknownsIn(all))
    if (auto meaning = meaningOf(unknown); meaning && meaning->wrapsOutside)
      wraps = wraps.unite(meaning->region.complement());
  return all.intersect(wraps);
}

isl::set Refinement::meeting(const Access &earlier, const Access &later, isl::set where,
                             bool unwraps) {
  for (auto part : {&Position::subscripts, &Position::within})
    for (auto [first, second] : llvm::zip(earlier.position.*part, later.position.*part))
      where = unwraps ? equal(withoutNarrowing(first), withoutNarrowing(second), where)
                      : equal(first, second, where);
  return where;
}

/// The least invariant that is not a constant, and by which something that varies is multiplied.
std::optional<Polynomial> Refinement::rowLength(const Polynomial &subscript) const {
  auto varies = [&](const Expr &factor) { return sets.isSided(factor); };
  Expr chosen;
  size_t degree = 0;
  for (const Polynomial::Term &term : subscript.terms()) {
    if (term.factors.size() > 1 && llvm::count_if(term.factors, varies) == 1 &&
        (!chosen || term.factors.size() < degree)) {
      chosen = *llvm::find_if(term.factors, varies);
      degree = term.factors.size();
    }
  }
  if (!chosen)
    return std::nullopt;
  Polynomial length;
  for (const Polynomial::Term &term : subscript.terms()) {
    if (llvm::count_if(term.factors, varies) != 1 ||
        !sameExpr(*llvm::find_if(term.factors, varies), chosen))
      continue;
    Polynomial product(term.coefficient);
    for (const Expr &factor : llvm::make_filter_range(term.factors, std::not_fn(varies)))
      product = product * Polynomial::atom(factor);
    length = length + product;
  }
  return length;
}

/// `r * n + c == s * n + d` means `c - d == (s - r) * n`. That is affine for each distance `s - r`,
/// and those beyond 1 are taken together, as if any columns far enough apart met.
isl::set Refinement::equal(const Polynomial &first, const Polynomial &second,
                           const isl::set &where) {
  std::optional<Polynomial> length = rowLength(first);
  length = length ? length : rowLength(second);
  auto [firstRow, firstColumn] = length ? first.divide(*length) : std::pair(Polynomial(), first);
  auto [secondRow, secondColumn] =
      length ? second.divide(*length) : std::pair(Polynomial(), second);
  isl::pw_aff gap =
      sets.value(firstColumn, Side::First).sub(sets.value(secondColumn, Side::Second));
  isl::pw_aff zero = sets.number(0);
  if (firstRow.isZero() && secondRow.isZero())
    return where.intersect(gap.eq_set(zero));

  isl::pw_aff row = sets.value(*length, Side::First);
  isl::set met = where.intersect(row.eq_set(zero)).intersect(gap.eq_set(zero));
  for (int64_t distance : {0, -1, 1})
    if (isl::set near = where.intersect(gap.eq_set(row.scale(distance))); !near.is_empty())
      met = met.unite(equal(firstRow + Polynomial(distance), secondRow, near));
  for (int64_t sign : {-1, 1}) {
    for (int64_t direction : {-1, 1}) {
      isl::pw_aff size = row.scale(sign);
      isl::set far = where.intersect(size.gt_set(zero))
                         .intersect(gap.scale(sign * direction).ge_set(size.scale(2)));
      if (!rowLength(firstRow) && !rowLength(secondRow)) {
        isl::pw_aff distance =
            sets.value(secondRow, Side::Second).sub(sets.value(firstRow, Side::First));
        far = far.intersect(distance.scale(direction).ge_set(sets.number(2)));
      }
      met = met.unite(far);
    }
  }
  return met.coalesce();
}

struct Refinement::Probe {
  std::vector<Unknown> opaque;
  std::vector<std::pair<Variable, Side>> counters;
  std::map<Side, Substitution> values;
  isl::set witnesses;
  unsigned count = 0;
};

void Refinement::tryPoints(const isl::set &set, Probe &probe, size_t fixed) {
  if (fixed == probe.counters.size()) {
    isl::set witness = set;
    for (const Unknown &unknown : probe.opaque) {
      Polynomial value(1);
      for (const Expr &factor : unknown.factors)
        value = value * Polynomial::of(simplify(substitute(factor, probe.values[*unknown.side])));
      witness = witness.intersect(sets.value(unknown).eq_set(sets.value(value, Side::First)));
    }
    if (!witness.is_empty()) {
      probe.witnesses = probe.witnesses.unite(witness);
      ++probe.count;
    }
    return;
  }
  const auto &[counter, side] = probe.counters[fixed];
  unsigned tried = 0;
  for (int64_t value = 0;
       value <= greatestProbedValue && tried < valuesOfEachCounter && probe.count < mostWitnesses;
       ++value) {
    isl::set here = set.intersect(sets.value(reference(counter), side).eq_set(sets.number(value)));
    if (here.is_empty())
      continue;
    probe.values[side][counter] = constant(value, counter->type);
    tryPoints(here, probe, fixed + 1);
    ++tried;
  }
}

isl::set Refinement::shown() {
  Probe probe{.witnesses = sets.nothing()};
  for (const Unknown &unknown : sets.unknownsIn(known)) {
    if (!model.isOpaque(unknown) || isKnownInPart(unknown))
      continue;
    if (model.restsOnData(unknown))
      return sets.nothing();
    probe.opaque.push_back(unknown);
    for (const Variable &counter : model.list.counters) {
      std::pair sided(counter, *unknown.side);
      auto hasIt = [&](const Expr &factor) { return mentions(factor, counter); };
      if (llvm::any_of(unknown.factors, hasIt) && !llvm::is_contained(probe.counters, sided))
        probe.counters.push_back(sided);
    }
  }
  if (probe.counters.size() <= mostProbedCounters)
    tryPoints(known, probe, 0);
  return probe.witnesses;
}

} // namespace hmppc::analysis
