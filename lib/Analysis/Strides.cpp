#include "hmppc/Analysis/Strides.h"

#include "Accesses.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Constant strides below this are read as interleaving, not as rows.
constexpr int64_t shortestConstantRow = 64;

int64_t leadingCoefficient(const Polynomial &polynomial) {
  for (const Polynomial::Term &term : polynomial.terms())
    if (term.factors.size() == polynomial.degree())
      return term.coefficient;
  return polynomial.constant();
}

int contiguityOf(const Access &access, const Variable &counter) {
  auto stride = access.position.offset.coefficientOf(counter);
  if (!access.position.isKnown || !stride || stride->isZero())
    return 0;
  if (!stride->isConstant() || std::abs(stride->constant()) > nearbyStride)
    return -2;
  return std::abs(stride->constant()) == 1 ? 3 : 1;
}

} // namespace

std::vector<int> contiguity(const Stmt &loop, const Context &context) {
  AccessList list = collectAccesses({loop}, context);
  std::vector<int> scores;
  for (const Stmt &member : bandFrom(loop)) {
    int score = 0;
    // Deeper accesses happen more often, and a scattered store costs more than a scattered load.
    for (const Access &access : list.accesses) {
      int weight = (access.isWrite() ? 3 : 2) << std::min<size_t>(2 * access.loops.size(), 12);
      score += weight * contiguityOf(access, loopOf(member).counter);
    }
    scores.push_back(score);
  }
  return scores;
}

std::optional<StridedAccess> findStridedAccess(const Stmt &loop, const Variable &counter,
                                               const Context &context) {
  constexpr int64_t shortestWalk = 32;
  constexpr int64_t fewestRepeats = int64_t{1} << 15;
  std::optional<StridedAccess> found;
  size_t deepest = 0;
  const AccessList list = collectAccesses({loop}, context);
  for (const Access &access : list.accesses) {
    double repeats = 1;
    for (const For *around : access.loops)
      repeats *= constantTripCount(*around).value_or(fewestRepeats);
    if (access.loops.size() <= deepest || repeats < fewestRepeats ||
        contiguityOf(access, counter) >= 0)
      continue;
    for (const For *other : access.loops) {
      if (access.position.offset.coefficientOf(other->counter) != Polynomial(1) ||
          constantTripCount(*other).value_or(shortestWalk) < shortestWalk)
        continue;
      found = {access.place, other->counter};
      deepest = access.loops.size();
    }
  }
  return found;
}

std::vector<Polynomial> rowLengths(const std::vector<Polynomial> &subscripts,
                                   const std::vector<Variable> &counters) {
  auto magnitude = [](const Polynomial &length) {
    return std::pair(length.degree(), leadingCoefficient(length));
  };
  std::vector<Polynomial> lengths;
  const VariableSet isCounter(counters.begin(), counters.end());
  for (const Polynomial &subscript : subscripts) {
    std::vector<Variable> used = freeVariables(subscript.toExpr(longType()));
    std::erase_if(used, [&](const Variable &variable) { return !isCounter.contains(variable); });
    for (const Variable &counter : used) {
      auto stride = subscript.coefficientOf(counter);
      if (!stride || (stride->isConstant() && std::abs(stride->constant()) < shortestConstantRow))
        continue;
      Polynomial length = leadingCoefficient(*stride) < 0 ? *stride * -1 : *stride;
      bool varies = std::ranges::any_of(used, [&](const Variable &other) {
        return length.coefficientOf(other) != Polynomial(0);
      });
      if (!varies && std::ranges::find(lengths, length) == lengths.end())
        lengths.insert(std::ranges::upper_bound(lengths, magnitude(length), {}, magnitude), length);
    }
  }
  return lengths;
}

Expr elementCount(const Type &type) {
  if (!type->isArray())
    return constant(1, longType());
  Expr extent = convertExactly(type->extent, longType());
  return type->element->isArray() ? multiply(extent, elementCount(type->element)) : extent;
}

} // namespace hmppc::analysis
