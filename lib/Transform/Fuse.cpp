#include "hmppc/Transform/Fuse.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

/// Ranges that start further apart might leave a long stretch in which neither body runs.
constexpr int64_t greatestShift = 4096;

std::optional<Objection> checkBounds(const Band &loops, const Block &bodies,
                                     const analysis::PointsTo &pointsTo) {
  analysis::VariableSet written = pointsTo.objectsWritten(bodies);
  for (const Stmt &loop : loops)
    for (const Variable &object : pointsTo.objectsRead({withBody(loop, {})}))
      if (written.contains(object))
        return Objection{"one loop changes the bounds of the other"};
  return std::nullopt;
}

/// Where one of the two loops stands within the range of both.
struct Place {
  Expr runs;
  Expr counter;
};

struct Alignment {
  For header;
  std::array<Place, 2> places;
};

bool sharesCounterValues(const For &first, const For &second) {
  Polynomial shift = Polynomial::of(first.begin) - Polynomial::of(second.begin);
  if (first.step != second.step)
    return false;
  if (shift.isConstant() && std::abs(shift.constant()) <= greatestShift)
    return shift.constant() % first.step == 0;
  Polynomial overhang = Polynomial::of(first.end) - Polynomial::of(second.end);
  return std::abs(first.step) == 1 && overhang.isConstant() &&
         std::abs(overhang.constant()) <= greatestShift;
}

Expr unlessSame(const Expr &own, const Expr &joint, const Expr &test) {
  return Polynomial::of(own) == Polynomial::of(joint) ? constant(1) : test;
}

Expr either(BinaryOp pick, const Expr &left, const Expr &right) {
  return simplify(binary(pick, left, right));
}

Alignment alignByValue(const For &first, const For &second) {
  bool goesUp = first.step > 0;
  For header{.begin = either(goesUp ? BinaryOp::Min : BinaryOp::Max, first.begin, second.begin),
             .end = either(goesUp ? BinaryOp::Max : BinaryOp::Min, first.end, second.end),
             .step = first.step};
  bool isAlike = sameType(first.counter->type, second.counter->type);
  Type type = isAlike ? first.counter->type : longType();
  header.counter = makeVariable(first.counter->name, type, first.counter->location);
  header.begin = convert(header.begin, type);
  header.end = convert(header.end, type);
  Expr counter = reference(header.counter);
  auto placeOf = [&](const For &own) {
    Expr hasBegun =
        binary(goesUp ? BinaryOp::GreaterEqual : BinaryOp::LessEqual, counter, own.begin);
    return Place{simplify(allOf({unlessSame(own.begin, header.begin, hasBegun),
                                 unlessSame(own.end, header.end, isShortOfEnd(own, counter))})),
                 convertExactly(counter, own.counter->type)};
  };
  return {header, {placeOf(first), placeOf(second)}};
}

Alignment alignByNumber(const For &first, const For &second) {
  For header{.counter = makeVariable(first.counter->name, longType(), first.counter->location),
             .begin = constant(0, longType()),
             .end = either(BinaryOp::Max, tripCount(first), tripCount(second))};
  Expr number = reference(header.counter);
  auto placeOf = [&](const For &own) {
    return Place{unlessSame(tripCount(own), header.end, less(number, tripCount(own))),
                 counterAt(own, number)};
  };
  return {header, {placeOf(first), placeOf(second)}};
}

/// A counter that is declared keeps the user's name for messages.
Block bodyAt(const For &loop, const Place &place, bool declaresCounter) {
  if (!declaresCounter)
    return guard(place.runs, simplify(substitute(loop.body, {{loop.counter, place.counter}})));
  Block body{declare(loop.counter, place.counter)};
  append(body, loop.body);
  return guard(place.runs, body);
}

struct Attempt {
  Checked<Fused> fused;
  bool isProved = false;
};

Attempt fuseAligned(const Stmt &first, const Stmt &second, const Alignment &aligned,
                    const Checks &checks) {
  const For &own = loopOf(first);
  const For &other = loopOf(second);
  const auto &[header, places] = aligned;

  For named = header;
  named.body = bodyAt(own, places[0], true);
  size_t seam = named.body.size();
  append(named.body, bodyAt(other, places[1], true));
  for (const For *loop : {&own, &other}) {
    for (Request claim : loop->requests) {
      if (const auto *grid = claim.as<request::Gridify>())
        claim.what = request::Parallel(grid->clauses);
      claim.unchecked = false;
      named.requests.push_back(claim);
    }
  }
  Stmt trial = makeStmt(std::move(named), first->location);
  analysis::VariableSet reduced = freelyOrderedVariables(trial, checks);
  analysis::Dependences dependences(trial, checks.context, reduced);
  // Fusing is the converse of cutting, so the conflict's accesses come in the fused order.
  analysis::Verdict verdict =
      checks.unchecked ? analysis::Verdict() : dependences.cutting(seam, checks.asker);
  std::swap(verdict.conflict.earlier, verdict.conflict.later);
  std::swap(verdict.conflict.earlierWrites, verdict.conflict.laterWrites);
  if (auto objection = checks.objection(verdict)) {
    objection->whenEarlier = "in the first loop";
    objection->whenLater = "in an earlier iteration of the second";
    return {*objection};
  }

  For fused = header;
  fused.id = own.id;
  fused.body = bodyAt(own, places[0], false);
  append(fused.body, bodyAt(other, places[1], false));
  checks.context.learn(fused.body);
  return {Fused{makeStmt(std::move(fused), first->location),
                constantValue(places[0].runs) && constantValue(places[1].runs),
                dependences.separation(seam).isSafe(), reduced},
          verdict.isSafe()};
}

} // namespace

Checked<Fused> fuseRanges(const Stmt &first, const Stmt &second, const Checks &checks) {
  if (auto objection = checkBounds({first, second}, {first, second}, checks.context.pointsTo()))
    return *objection;
  const For &own = loopOf(first);
  const For &other = loopOf(second);
  if (!sharesCounterValues(own, other))
    return fuseAligned(first, second, alignByNumber(own, other), checks).fused;
  Attempt byValue = fuseAligned(first, second, alignByValue(own, other), checks);
  if (byValue.isProved || Polynomial::of(own.begin) == Polynomial::of(other.begin))
    return byValue.fused;
  // The directive does not say how the ranges line up, so a proof of either way comes before trust.
  Attempt byNumber = fuseAligned(first, second, alignByNumber(own, other), checks);
  return byNumber.isProved ? byNumber.fused : byValue.fused;
}

Checked<Stmt> fuse(const Stmt &first, const Stmt &second, size_t depth, const Checks &checks) {
  Band kept = bandFrom(first);
  Band joined = bandFrom(second);
  kept.resize(depth);
  joined.resize(depth);
  Substitution counters;
  for (auto [left, right] : llvm::zip(kept, joined)) {
    const For &own = loopOf(left);
    const For &other = loopOf(right);
    if (own.step != other.step || !sameExpr(own.begin, substitute(other.begin, counters)) ||
        !sameExpr(own.end, substitute(other.end, counters)))
      return Objection{"the loops have different ranges"};
    counters[other.counter] = reference(own.counter);
  }
  if (auto objection = checkBounds(kept, {first, second}, checks.context.pointsTo()))
    return *objection;

  // Fusing is the converse of cutting, one level at a time from the outside.
  Stmt result;
  analysis::Context context = checks.context;
  Band outer;
  counters.clear();
  for (auto [left, right] : llvm::zip(kept, joined)) {
    counters[loopOf(right).counter] = reference(loopOf(left).counter);
    Block body = loopOf(left).body;
    size_t seam = body.size();
    append(body, substitute(loopOf(right).body, counters));
    Stmt loop = withBody(left, body);
    context.learn({loop});
    if (auto objection =
            checks.objection(analysis::Dependences(loop, context).cutting(seam, checks.asker)))
      return *objection;
    result = nestAround(outer, {loop});
    outer.push_back(left);
    context = context.inside(loopOf(left));
  }
  return result;
}

} // namespace hmppc::transform
