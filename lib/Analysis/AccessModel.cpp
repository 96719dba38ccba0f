#include "AccessModel.h"

#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

constexpr unsigned mostSplits = 6;
constexpr int64_t manyIterations = 64;

VariableSet sidedVariables(const AccessList &list) {
  VariableSet variables = list.unknowns;
  variables.insert(list.counters.begin(), list.counters.end());
  return variables;
}

std::vector<Variable> variablesOf(const IntegerSets::Unknown &unknown) {
  std::vector<Variable> variables;
  for (const Expr &factor : unknown.factors)
    llvm::append_range(variables, freeVariables(factor));
  return variables;
}

} // namespace

AccessModel::AccessModel(const Block &block, const Context &context)
    : context(context), list(collectAccesses(block, context)), sets(sidedVariables(list)) {
  for (auto [number, access] : llvm::enumerate(list.accesses))
    accessesTo[access.object].push_back(number);
}

std::vector<Access> AccessModel::comparableAccesses(const Variable &object) {
  std::vector<Access> accesses;
  bool isReshaped = false;
  size_t rank = 0;
  for (size_t number : accessesTo[object]) {
    const Access &access = list.accesses[number];
    accesses.push_back(access);
    if (access.position.isKnown) {
      isReshaped |= access.position.isReshaped;
      rank = access.position.subscripts.size();
    }
  }
  if (isReshaped) {
    rank = 1;
    for (Access &access : accesses)
      access.position.subscripts = {access.position.offset};
  }
  for (unsigned splits = 0; rank > 0 && splits < mostSplits; ++splits)
    if (!splitRows(accesses, rank - 1))
      break;
  return accesses;
}

bool AccessModel::splitRows(std::vector<Access> &accesses, size_t dimension) {
  std::vector<Polynomial> subscripts;
  for (const Access &access : accesses)
    if (access.position.isKnown)
      subscripts.push_back(access.position.subscripts[dimension]);
  std::vector<Variable> counters = list.counters;
  llvm::append_range(counters, context.counters());
  return llvm::any_of(rowLengths(subscripts, counters), [&](const Polynomial &length) {
    return splitRows(accesses, dimension, length);
  });
}

/// `x[start + i * stride]` => `x[i]`: the stride may have either sign.
bool AccessModel::dropStride(std::vector<Access> &accesses, size_t dimension,
                             const Polynomial &stride) {
  std::vector<Access> unstrided = accesses;
  std::optional<Polynomial> start;
  isl::set where = sets.nothing();
  for (Access &access : unstrided) {
    if (!access.position.isKnown)
      continue;
    auto [row, column] = access.position.subscripts[dimension].divide(stride);
    if (start.value_or(column) != column || sets.isSided(column.toExpr(longType())))
      return false;
    start = column;
    access.position.subscripts[dimension] = row;
  }
  for (const Access &access : accesses)
    where = where.unite(domain(access, Side::First));
  isl::set isZero = where.intersect(sets.value(stride, Side::First).eq_set(sets.number(0)));
  if (!isZero.is_empty()) {
    Expr condition = conditionAgainst(isZero, realisticInvariants(accesses.front()), where);
    if (!condition)
      return false;
    context.assume(condition);
  }
  accesses = std::move(unstrided);
  return true;
}

bool AccessModel::splitRows(std::vector<Access> &accesses, size_t dimension,
                            const Polynomial &length) {
  auto isUnknown = [&](const Variable &variable) { return list.unknowns.contains(variable); };
  if (llvm::any_of(freeVariables(length.toExpr(longType())), isUnknown))
    return false;
  if (dropStride(accesses, dimension, length))
    return true;

  std::vector<Access> split = accesses;
  std::vector<Expr> needed;
  for (Access &access : split) {
    if (!access.position.isKnown)
      continue;
    auto parts = splitRow(access, dimension, length, needed);
    if (!parts)
      return false;
    auto &own = access.position.subscripts;
    own[dimension] = parts->first;
    own.insert(own.begin() + dimension + 1, parts->second);
  }
  for (const Expr &condition : needed)
    context.assume(condition);
  accesses = std::move(split);
  return true;
}

std::optional<std::pair<Polynomial, Polynomial>> AccessModel::splitRow(const Access &access,
                                                                       size_t dimension,
                                                                       const Polynomial &length,
                                                                       std::vector<Expr> &needed) {
  auto [row, column] = access.position.subscripts[dimension].divide(length);
  if (column.isConstant() && length.isConstant() && column.constant() >= 0 &&
      column.constant() < length.constant())
    return std::pair(row, column);
  isl::set where = domain(access, Side::First);
  auto leavesRow = [&](const Polynomial &candidate) {
    isl::pw_aff value = sets.value(candidate, Side::First);
    isl::set below = value.lt_set(sets.value(Polynomial(0), Side::First));
    return where.intersect(below.unite(value.ge_set(sets.value(length, Side::First))));
  };
  // Division puts `i * n + (n - 1 - j)` in row `i + 1`, so the neighbouring rows are tried too.
  for (bool assuming : {false, true}) {
    for (int64_t carry : {0, -1, 1}) {
      Polynomial candidate = column - length * carry;
      isl::set bad = leavesRow(candidate);
      Expr condition =
          assuming ? conditionAgainst(bad, realisticInvariants(access), where) : nullptr;
      if (condition)
        needed.push_back(condition);
      if (condition || bad.is_empty())
        return std::pair(row + Polynomial(carry), candidate);
    }
  }
  return std::nullopt;
}

isl::set AccessModel::domain(const Access &access, Side side) {
  // Facts may be weakened, and their cases and divisions would weigh on every question.
  isl::set known = sets.holds(access.domain, side);
  for (const Expr &fact : context.facts()) {
    isl::set plain = isl::manage(isl_set_remove_divs(sets.holds(fact, side).release()));
    known = known.intersect(plain.unshifted_simple_hull());
  }
  return known;
}

isl::set AccessModel::touchSameLocation(const Access &first, const Access &second) {
  isl::set same = sets.everything();
  if (!first.position.isKnown || !second.position.isKnown)
    return same;
  for (auto part : {&Position::subscripts, &Position::within})
    for (auto [left, right] : llvm::zip(first.position.*part, second.position.*part))
      same = same.intersect(sets.value(left, Side::First).eq_set(sets.value(right, Side::Second)));
  return same;
}

isl::set AccessModel::isLater(const For &loop) {
  isl::pw_aff first = sets.value(reference(loop.counter), Side::First);
  isl::pw_aff second = sets.value(reference(loop.counter), Side::Second);
  return loop.step > 0 ? second.gt_set(first) : second.lt_set(first);
}

isl::set AccessModel::isEarlier(const For &loop) {
  return isLater(For{.counter = loop.counter, .step = -loop.step});
}

isl::set AccessModel::isSame(const For &loop) {
  Expr counter = reference(loop.counter);
  return sets.value(counter, Side::First).eq_set(sets.value(counter, Side::Second));
}

isl::set AccessModel::secondRunsFirst(const Access &first, const Access &second, size_t depth,
                                      bool onTie) {
  bool sharesLoop = depth < first.loops.size() && depth < second.loops.size() &&
                    first.loops[depth] == second.loops[depth];
  if (!sharesLoop)
    return onTie ? sets.everything() : sets.nothing();
  const For &loop = *first.loops[depth];
  return isEarlier(loop).unite(
      isSame(loop).intersect(secondRunsFirst(first, second, depth + 1, onTie)));
}

bool AccessModel::isOpaque(const IntegerSets::Unknown &unknown) const {
  bool isCounter = unknown.factors.size() == 1 &&
                   llvm::is_contained(list.counters, referencedVariable(unknown.factors.front()));
  return unknown.side && !isCounter;
}

bool AccessModel::restsOnData(const IntegerSets::Unknown &unknown) const {
  bool found = false;
  for (const Expr &factor : unknown.factors) {
    found |= mentionsAny(factor, list.unknowns);
    walk(factor, [&](const Expr &part) { found |= part->is<Index>() && sets.isSided(part); });
  }
  return found;
}

bool AccessModel::isPlainArithmetic(const isl::set &set) const {
  auto isPlain = [&](const Variable &variable) {
    return context.pointsTo().isParameter(variable) ||
           llvm::is_contained(list.counters, variable) ||
           llvm::is_contained(context.counters(), variable);
  };
  return !sets.involves(set, [&](const IntegerSets::Unknown &unknown) {
    bool asksGrid = false;
    for (const Expr &factor : unknown.factors)
      walk(factor, [&](const Expr &part) { asksGrid |= part->is<GridQuery>(); });
    return asksGrid || restsOnData(unknown) || !llvm::all_of(variablesOf(unknown), isPlain);
  });
}

bool AccessModel::isExact(const isl::set &set) const {
  return !sets.involves(set, [&](const IntegerSets::Unknown &each) { return isOpaque(each); });
}

isl::set AccessModel::invariantsOf(const isl::set &set, bool keepsFunctions) const {
  return sets.eliminate(set, [&](const IntegerSets::Unknown &unknown) {
    if (keepsFunctions && (unknown.factors.size() > 1 || !unknown.factors[0]->is<Reference>()))
      return unknown.side.has_value();
    return unknown.side || llvm::any_of(variablesOf(unknown), [&](const Variable &variable) {
             return llvm::is_contained(context.counters(), variable);
           });
  });
}

isl::set AccessModel::realisticInvariants(const Access &access, bool keepsFunctions) {
  isl::set realistic = domain(access, Side::First);
  for (const For &loop : access.headers) {
    Expr isLong = lessEqual(constant(manyIterations), tripCount(loop));
    if (isl::set longer = realistic.intersect(sets.holds(isLong, Side::First)); !longer.is_empty())
      realistic = longer;
  }
  return invariantsOf(realistic, keepsFunctions);
}

bool AccessModel::isTestable(const IntegerSets::Unknown &unknown) const {
  auto isParameter = [&](const Variable &variable) {
    return context.pointsTo().isParameter(variable);
  };
  auto isPlain = [](const Expr &factor) { return factor->type->isInteger() && !mayTrap(factor); };
  return llvm::all_of(variablesOf(unknown), isParameter) && llvm::all_of(unknown.factors, isPlain);
}

bool AccessModel::restsOnParameters(const isl::set &invariants) const {
  return !sets.involves(invariants,
                        [&](const IntegerSets::Unknown &unknown) { return !isTestable(unknown); });
}

Expr AccessModel::conditionAgainst(const isl::set &bad, const isl::set &realistic,
                                   const isl::set &relevant) {
  if (!context.mayAssume())
    return nullptr;
  auto isUntestable = [&](const IntegerSets::Unknown &unknown) { return !isTestable(unknown); };
  // A test without divisions is a little stricter, and much simpler.
  auto testable = [&](const isl::set &set) {
    return isl::manage(isl_set_remove_divs(sets.eliminate(set, isUntestable).release()));
  };
  isl::set good = testable(bad).complement();
  if (good.intersect(realistic).is_empty())
    return nullptr;
  return sets.toExpr(good.gist(testable(relevant)).coalesce());
}

} // namespace hmppc::analysis
