#include "hmppc/Transform/Rewrites.h"

#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Print.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <numeric>

namespace hmppc::transform {

using namespace ir;

namespace {

/// The greatest or least value of `bound` over the iterations of `outer`.
Expr extreme(Expr bound, const Band &outer, bool greatest) {
  for (const Stmt &stmt : llvm::reverse(outer)) {
    const For &loop = loopOf(stmt);
    auto slope = Polynomial::of(bound).coefficientOf(loop.counter);
    if (!slope || !slope->isConstant())
      return nullptr;
    bool growsWithIterations = (slope->constant() > 0) == (loop.step > 0);
    Expr value = growsWithIterations == greatest ? lastCounter(loop) : loop.begin;
    bound = substitute(bound, {{loop.counter, value}});
  }
  return simplify(bound);
}

} // namespace

std::optional<Objection> Checks::objection(const analysis::Verdict &verdict) const {
  if (unchecked || !verdict.stops(asker))
    return std::nullopt;
  if (verdict.answer == analysis::Verdict::Answer::TooComplex)
    return Objection{"the accesses to '" + toString(verdict.conflict.earlier) +
                     "' are too complex to check; ', unchecked' applies it on trust"};
  return Objection{describe(verdict.conflict), verdict.conflict};
}

std::vector<Reduction> reductionsOf(const Band &band, const analysis::Context &context) {
  const Block &body = loopOf(band.front()).body;
  std::vector<Reduction> reductions;
  for (const Stmt &loop : band) {
    for (const Request &request : loopOf(loop).requests) {
      const auto *parallel = request.as<request::Parallel>();
      for (const Reduction &reduction :
           parallel ? parallel->reductions : std::vector<Reduction>()) {
        const Variable &total = reduction.variable;
        bool isNew =
            llvm::none_of(reductions, [&](const auto &old) { return old.variable == total; });
        bool isUsed = mentions(body, total) && analysis::assignedVariables(body).contains(total);
        if (isNew && isUsed && !total->type->isRecord() && !context.pointsTo().escapes(total) &&
            (request.unchecked || !analysis::findOtherUse(body, reduction)))
          reductions.push_back(reduction);
      }
    }
  }
  // No user writes `Max`: these are the keys that `withLastValueReduced` makes.
  walk(body, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    const auto *greater = store ? store->value->as<Binary>() : nullptr;
    if (!greater || greater->op != BinaryOp::Max || store->value->type->isSigned)
      return;
    Reduction key{ReduceOp::Max, referencedVariable(store->place)};
    if (key.variable && mentions(body, key.variable) && !analysis::findOtherUse(body, key) &&
        !context.pointsTo().escapes(key.variable) &&
        llvm::none_of(reductions, [&](const auto &old) { return old.variable == key.variable; }))
      reductions.push_back(key);
  });
  return reductions;
}

analysis::VariableSet reducedVariables(const Band &band, const analysis::Context &context) {
  analysis::VariableSet variables;
  for (const Reduction &reduction : reductionsOf(band, context))
    variables.insert(reduction.variable);
  return variables;
}

analysis::VariableSet freelyOrderedVariables(const Stmt &loop, const Checks &checks) {
  analysis::VariableSet variables = reducedVariables(bandFrom(loop), checks.context);
  for (const Reduction &reduction : analysis::findReductions({loop}, checks.mayReorderTerms))
    if (!checks.context.pointsTo().escapes(reduction.variable))
      variables.insert(reduction.variable);
  return variables;
}

bool worksAsBlock(const Block &block) {
  bool found = contains<BeginMapping, UpdateScratch, Mark>(block);
  walk(block, [&](const Stmt &stmt) {
    found |= stmt->is<For>() && findRequest<request::Scratch>(loopOf(stmt));
  });
  walkExprs(block, [&](const Expr &expr) {
    Variable variable = referencedVariable(expr);
    found |= expr->is<GridQuery>() || (variable && variable->isPerBlock);
  });
  return found;
}

std::optional<Stmt> widen(const Stmt &stmt, const Band &outer) {
  const For &loop = loopOf(stmt);
  auto moves = [&](const Expr &bound) {
    return llvm::any_of(outer,
                        [&](const Stmt &other) { return mentions(bound, loopOf(other).counter); });
  };
  if (!moves(loop.begin) && !moves(loop.end))
    return stmt;
  Expr begin = extreme(loop.begin, outer, loop.step < 0);
  Expr end = extreme(loop.end, outer, loop.step > 0);
  if (!begin || !end || (std::abs(loop.step) != 1 && moves(loop.begin)))
    return std::nullopt;
  return changeLoop(stmt, [&](For &wide) {
    wide.begin = begin;
    wide.end = end;
  });
}

Checked<Stmt> reorder(const Stmt &loop, const std::vector<size_t> &order, size_t rectangular) {
  Band band = bandFrom(loop);
  Band reordered;
  std::vector<Expr> guards;
  for (auto [position, depth] : llvm::enumerate(order)) {
    Band left;
    bool movesOut = false;
    for (size_t outer = 0; outer < depth; ++outer) {
      bool passes = !llvm::is_contained(llvm::ArrayRef(order).take_front(position), outer);
      movesOut |= passes;
      if (passes || position < rectangular)
        left.push_back(band[outer]);
    }
    const For &narrow = loopOf(band[depth]);
    if (movesOut && (analysis::mayTrap(narrow.begin) || analysis::mayTrap(narrow.end)))
      return Objection{llvm::formatv("the bounds of '{0}' may not be safe to evaluate earlier; "
                                     "read them into variables first",
                                     narrow.counter->name)};
    auto wide = widen(band[depth], left);
    if (!wide)
      return Objection{llvm::formatv("the bounds of '{0}' are not linear in the outer counters",
                                     narrow.counter->name)};
    Expr counter = reference(narrow.counter);
    if (!sameExpr(loopOf(*wide).begin, narrow.begin))
      guards.push_back(binary(narrow.step > 0 ? BinaryOp::GreaterEqual : BinaryOp::LessEqual,
                              counter, narrow.begin));
    if (!sameExpr(loopOf(*wide).end, narrow.end))
      guards.push_back(isShortOfEnd(narrow, counter));
    reordered.push_back(*wide);
  }
  return nestAround(reordered, guard(allOf(guards), loopOf(band[order.size() - 1]).body));
}

Checked<Stmt> permute(const Stmt &loop, const std::vector<size_t> &order, const Checks &checks) {
  if (!llvm::is_sorted(order)) {
    analysis::Dependences dependences(loop, checks.context, freelyOrderedVariables(loop, checks));
    if (auto objection = checks.objection(dependences.reordering(order, checks.asker)))
      return *objection;
  }
  return reorder(loop, order);
}

std::string tileName(const std::string &counter) {
  return counter + "_tile";
}

Stmt stripMine(const Stmt &stmt, int64_t size, LoopIds &ids) {
  const For &loop = loopOf(stmt);
  // In 64 bits, the step past the last tile cannot overflow.
  Variable tile = makeVariable(tileName(loop.counter->name), longType(), loop.counter->location);
  Expr end = simplify(convert(loop.end, longType()));
  Stmt inner = changeLoop(stmt, [&](For &within) {
    BinaryOp nearer = loop.step > 0 ? BinaryOp::Min : BinaryOp::Max;
    within.id = ids.next();
    within.begin = convertExactly(reference(tile), loop.counter->type);
    within.end = convertExactly(binary(nearer, add(reference(tile), size * loop.step), end),
                                loop.counter->type);
    std::erase_if(within.requests, [](const Request &request) {
      return !request.as<request::Parallel>() && !request.as<request::NoParallel>();
    });
  });
  return changeLoop(stmt, [&](For &tiles) {
    tiles.counter = tile;
    tiles.begin = simplify(convert(loop.begin, longType()));
    tiles.end = end;
    tiles.step = size * loop.step;
    tiles.body = {inner};
  });
}

const Binary *tileEnd(const For &loop) {
  bool isNarrowed = loop.end->is<Convert>() && preservesValue(loop.end);
  const auto *nearer = (isNarrowed ? loop.end->as<Convert>()->operand : loop.end)->as<Binary>();
  return nearer && nearer->op == (loop.step > 0 ? BinaryOp::Min : BinaryOp::Max) ? nearer : nullptr;
}

std::optional<int64_t> tileSize(const For &loop) {
  const Binary *nearer = tileEnd(loop);
  if (!nearer)
    return std::nullopt;
  Polynomial length = Polynomial::of(nearer->left) - Polynomial::of(loop.begin);
  if (!length.isConstant() || length.constant() % loop.step != 0)
    return std::nullopt;
  return length.constant() / loop.step;
}

Checked<Stmt> collapse(const Stmt &loop, size_t depth) {
  std::vector<size_t> order(depth);
  std::iota(order.begin(), order.end(), 0);
  Checked<Stmt> rectangle = reorder(loop, order, depth);
  if (!std::holds_alternative<Stmt>(rectangle))
    return rectangle;
  Band band = bandFrom(std::get<Stmt>(rectangle));
  band.resize(depth);

  std::string name;
  Expr total;
  for (const Stmt &member : band) {
    Expr trips = binary(BinaryOp::Max, tripCount(loopOf(member)), constant(0));
    name += (total ? "_" : "") + loopOf(member).counter->name;
    if (total && analysis::mayTrap(trips))
      trips = select(less(constant(0), total), trips, constant(0));
    total = total ? multiply(total, trips) : trips;
  }

  Variable counter = makeVariable(name, longType(), loop->location);
  Substitution values;
  Expr rest = reference(counter);
  for (const Stmt &member : llvm::reverse(band)) {
    const For &inner = loopOf(member);
    bool isOutermost = member == band.front();
    Expr number = isOutermost ? rest : binary(BinaryOp::Remainder, rest, tripCount(inner));
    values[inner.counter] = counterAt(inner, number);
    rest = binary(BinaryOp::Divide, rest, tripCount(inner));
  }
  Block declarations;
  for (const Stmt &member : band)
    declarations.push_back(declare(loopOf(member).counter, values[loopOf(member).counter]));

  // The old counters are declared below the loops that remain, so that those stay one band.
  Band whole = bandFrom(std::get<Stmt>(rectangle));
  Band remaining{changeLoop(band.front(), [&](For &combined) {
    combined.counter = counter;
    combined.begin = constant(0, longType());
    combined.end = simplify(total);
    combined.step = 1;
  })};
  for (const Stmt &inner : llvm::drop_begin(whole, depth))
    remaining.push_back(
        mapOperands(inner, [&](const Expr &bound) { return substitute(bound, values); }));
  append(declarations, loopOf(whole.back()).body);
  return nestAround(remaining, declarations);
}

std::optional<Stmt> skew(const Stmt &loop, const std::vector<int64_t> &weights, LoopIds &ids) {
  Band band = bandFrom(loop);
  band.resize(weights.size());
  Expr front = constant(0, longType());
  for (auto [member, weight] : llvm::zip(band, weights)) {
    const For &each = loopOf(member);
    if (each.step != 1 || analysis::mayTrap(each.begin) || analysis::mayTrap(each.end))
      return std::nullopt;
    front = add(front, multiply(convert(reference(each.counter), longType()), weight));
  }
  Expr first = extreme(front, band, false);
  Expr last = extreme(front, band, true);
  if (!first || !last)
    return std::nullopt;

  const For inner = loopOf(band.back());
  band.pop_back();
  Variable wave = makeVariable("wave", longType(), loop->location);
  Expr others = substitute(front, {{inner.counter, constant(0, inner.counter->type)}});
  Expr position = simplify(subtract(reference(wave), others));
  Block body = guard(
      allOf({lessEqual(inner.begin, position), less(position, inner.end)}),
      substitute(inner.body, {{inner.counter, convertExactly(position, inner.counter->type)}}));
  return makeStmt(For{ids.next(), wave, first, simplify(add(last, 1)), 1, {nestAround(band, body)}},
                  loop->location);
}

} // namespace hmppc::transform
