#include "Iterations.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace hmppc::analysis {

using namespace ir;
using Unknown = IntegerSets::Unknown;

namespace {

constexpr Side side = Side::First;
/// Each part of unknown sign doubles the corners to try.
constexpr size_t mostParts = 6;

bool isSided(const Unknown &unknown) {
  return unknown.side.has_value();
}

bool isOverIntegers(const Expr &expr) {
  bool result = true;
  walk(expr,
       [&](const Expr &part) { result &= !part->type->isFloating() && !part->type->isPointer(); });
  return result;
}

} // namespace

Polynomial productOf(llvm::ArrayRef<Expr> factors, int64_t coefficient) {
  Polynomial product(coefficient);
  for (const Expr &factor : factors)
    product = product * Polynomial::atom(factor);
  return product;
}

Expr tidy(const Expr &expr) {
  Expr plain = simplify(rewrite(simplify(expr), [](const Expr &part) {
    const auto *node = part->as<Binary>();
    bool divides = node && (node->op == BinaryOp::Divide || node->op == BinaryOp::Remainder ||
                            node->op == BinaryOp::Modulo);
    return divides && constantValue(node->left) == 0 ? node->left : part;
  }));
  Expr expanded = Polynomial::of(plain).toExpr(longType());
  return operationCount(expanded) <= operationCount(plain) ? expanded : plain;
}

bool Iterations::varies(const Expr &expr) const {
  return llvm::any_of(freeVariables(expr),
                      [&](const Variable &variable) { return counters->contains(variable); });
}

bool Iterations::isOpaque(const Unknown &unknown) const {
  return unknown.side && !(unknown.factors.size() == 1 && unknown.factors.front()->is<Reference>());
}

bool Iterations::isQuasiAffine(const Expr &expr) const {
  return !sets->involves(sets->value(expr, side).domain(),
                         [&](const Unknown &unknown) { return isOpaque(unknown); });
}

void Iterations::constrain(const Expr &condition) {
  if (!isOverIntegers(condition) && !varies(condition))
    return otherTests.push_back(condition);

  isl::set holds = sets->holds(condition, side);
  std::vector<std::vector<Expr>> opaque;
  sets->involves(holds, [&](const Unknown &unknown) {
    if (isOpaque(unknown))
      opaque.push_back(unknown.factors);
    return false;
  });
  // To isl, `tile * size` is one more unknown, of which we can at least state the range.
  for (const std::vector<Expr> &factors : opaque) {
    isAffine = false;
    isl::pw_aff value = sets->value(productOf(factors), side);
    if (std::optional<Interval> range = rangeOfProduct(factors))
      holds = holds.intersect(value.ge_set(sets->value(range->low, side)))
                  .intersect(value.le_set(sets->value(range->high, side)));
  }
  points = points.intersect(holds).coalesce();
  knownRanges.clear();
}

isl::set Iterations::parameterValues() const {
  return sets->eliminate(points, isSided);
}

Expr Iterations::condition() const {
  std::vector<Expr> all = otherTests;
  all.push_back(sets->toExpr(parameterValues()));
  return all.back() ? simplify(allOf(all)) : nullptr;
}

bool Iterations::isAlwaysAtLeast(const Polynomial &value, int64_t bound) const {
  return points
      .intersect(
          sets->value(Polynomial(bound) - value, side).gt_set(sets->value(Polynomial(0), side)))
      .is_empty();
}

bool Iterations::isNeverNegative(const Expr &expr) {
  Polynomial value = Polynomial::of(expr);
  if (value.isConstant())
    return value.constant() >= 0;
  if (isAlwaysAtLeast(value, 0))
    return true;
  // Each factor is its least value plus something that is not negative.
  Polynomial shifted(value.constant());
  for (const Polynomial::Term &term : value.terms()) {
    Polynomial product(term.coefficient);
    for (const Expr &factor : term.factors) {
      Polynomial atom = Polynomial::atom(factor);
      bool isUnsigned = !factor->type->isSigned;
      if (isAlwaysAtLeast(atom, 1))
        atom = atom + Polynomial(1);
      else if (!isUnsigned && !isAlwaysAtLeast(atom, 0))
        return false;
      product = product * atom;
    }
    shifted = shifted + product;
  }
  return shifted.constant() >= 0 &&
         llvm::all_of(shifted.terms(), [](const auto &term) { return term.coefficient > 0; });
}

Polynomial Iterations::split(const Expr &expr, std::vector<Part> &parts) const {
  Polynomial whole = Polynomial::of(expr);
  Polynomial rest(whole.constant());
  std::vector<Part> byFactor;
  for (const Polynomial::Term &term : whole.terms()) {
    std::vector<Expr> varying;
    std::vector<Expr> fixed;
    // A product that a guard limits, as in `if (b * size + t < n)`, is best left whole.
    bool isLimited = !isAffine && sets->involves(points, [&](const Unknown &unknown) {
      return unknown.side && Polynomial::sameFactors(unknown.factors, term.factors);
    });
    for (const Expr &factor : term.factors)
      (isLimited || varies(factor) ? varying : fixed).push_back(factor);
    Part part{productOf(fixed, term.coefficient), productOf(varying)};
    auto like = llvm::find_if(byFactor, [&](const Part &p) { return p.factor == part.factor; });
    if (varying.empty())
      rest = rest + part.scale;
    else if (like == byFactor.end())
      byFactor.push_back(part);
    else
      like->scale = like->scale + part.scale;
  }

  // Factors whose scales are multiples of one another make one sum, which isl bounds exactly.
  auto isKnownToIsl = [&](const Polynomial &factor) {
    return !sets->involves(sets->value(factor, side).domain(), [&](const Unknown &unknown) {
      return isOpaque(unknown) &&
             !sets->involves(points, [&](const Unknown &own) { return own.name == unknown.name; });
    });
  };
  std::vector<Part> others;
  for (Part &part : byFactor) {
    int64_t common = part.scale.constant();
    for (const Polynomial::Term &term : part.scale.terms())
      common = std::gcd(common, term.coefficient);
    if (!isKnownToIsl(part.factor) || common == 0) {
      others.push_back(part);
      continue;
    }
    int64_t leading =
        part.scale.isConstant() ? part.scale.constant() : part.scale.terms().front().coefficient;
    common = leading < 0 ? -std::abs(common) : std::abs(common);
    part = {part.scale.divide(Polynomial(common)).first, part.factor * common};
    auto like = llvm::find_if(parts, [&](const Part &p) { return p.scale == part.scale; });
    if (like == parts.end())
      parts.push_back(part);
    else
      like->factor = like->factor + part.factor;
  }
  llvm::append_range(parts, others);
  return rest;
}

isl::pw_aff Iterations::extreme(const isl::pw_aff &value, bool isGreatest) const {
  isl::set values = isl::manage(isl_set_from_pw_aff(value.copy())).intersect_params(points);
  values = sets->eliminate(values, isSided);
  if (isl_set_is_bounded(values.get()) != isl_bool_true)
    return {};
  return isl::manage((isGreatest ? isl_set_dim_max : isl_set_dim_min)(values.release(), 0))
      .coalesce();
}

std::optional<Interval> Iterations::rangeOfFactor(const Polynomial &factor) {
  for (const auto &[known, range] : knownRanges)
    if (known == factor)
      return range;
  isl::pw_aff value = sets->value(factor, side);
  bool isFree = sets->involves(value.domain(), [&](const Unknown &unknown) {
    return unknown.side &&
           !sets->involves(points, [&](const Unknown &own) { return own.name == unknown.name; });
  });
  std::optional<Interval> range;
  isl::pw_aff lowest = isFree ? isl::pw_aff() : extreme(value, false);
  if (!lowest.is_null()) {
    isl::set context = parameterValues();
    range = {sets->toExpr(lowest, context), sets->toExpr(extreme(value, true), context)};
    if (!range->low || !range->high)
      range.reset();
  } else if (factor.terms().size() == 1 && factor.terms().front().coefficient == 1) {
    range = rangeOfProduct(factor.terms().front().factors);
  }
  knownRanges.emplace_back(factor, range);
  return range;
}

std::optional<Interval> Iterations::rangeOf(const Expr &expr) {
  if (!varies(expr))
    return Interval{expr, expr};
  std::vector<Part> parts;
  Expr rest = split(expr, parts).toExpr(longType());
  Interval sum{number(0), number(0)};
  for (const Part &part : parts) {
    std::optional<Interval> range = rangeOfFactor(part.factor);
    if (!range)
      return std::nullopt;
    Expr scale = part.scale.toExpr(longType());
    Interval term = product({scale, scale}, *range);
    sum = {add(sum.low, term.low), add(sum.high, term.high)};
  }
  return Interval{tidy(add(sum.low, rest)), tidy(add(sum.high, rest))};
}

bool Iterations::attainsRangeOf(const Expr &expr) {
  std::vector<Part> parts;
  split(expr, parts);
  auto isPlain = [&](const Part &part) { return isQuasiAffine(part.factor.toExpr(longType())); };
  if (!isAffine || parts.size() > mostParts || !llvm::all_of(parts, isPlain))
    return false;
  if (parts.size() < 2)
    return true;

  // The parts must take their extremes in the same iteration, whatever the signs of their scales.
  isl::set context = parameterValues();
  for (bool isGreatest : {false, true}) {
    std::vector<isl::set> corners{points};
    for (const Part &part : parts) {
      isl::pw_aff value = sets->value(part.factor, side);
      bool hasSign = isNeverNegative(part.scale.toExpr(longType()));
      for (const isl::set &corner : std::exchange(corners, {})) {
        corners.push_back(corner.intersect(value.eq_set(extreme(value, isGreatest))));
        if (!hasSign)
          corners.push_back(corner.intersect(value.eq_set(extreme(value, !isGreatest))));
      }
    }
    for (const isl::set &corner : corners)
      if (!context.is_subset(sets->eliminate(corner, isSided)))
        return false;
  }
  return true;
}

bool Iterations::isBox(const std::vector<Variable> &own) {
  auto isOther = [&](const Unknown &unknown) {
    return unknown.side && !llvm::is_contained(own, referencedVariable(unknown.factors.front()));
  };
  if (!isAffine)
    return false;
  isl::set box = parameterValues();
  for (const Variable &counter : own) {
    isl::pw_aff value = sets->value(reference(counter), side);
    box = box.intersect(value.ge_set(extreme(value, false)))
              .intersect(value.le_set(extreme(value, true)));
  }
  return box.is_subset(sets->eliminate(points, isOther));
}

} // namespace hmppc::analysis
