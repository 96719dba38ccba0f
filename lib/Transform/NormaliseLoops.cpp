#include "hmppc/Analysis/Elements.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Jumps.h"
#include "hmppc/Transform/Normalise.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

/// Whether an integer is far from the limits of `long`, given that `counters` are.
bool isModest(const Expr &expr, const std::set<Variable> &counters) {
  if (expr->type->bits < 64 || counters.contains(referencedVariable(expr)))
    return true;
  if (std::optional<int64_t> known = constantValue(expr))
    return llvm::isInt<60>(*known);
  bool areAllModest = expr->is<Binary>() || expr->is<Convert>() || expr->is<Select>();
  forEachOperand(expr, [&](const Expr &operand) {
    areAllModest &= !operand->type->isFloating() && isModest(operand, counters);
  });
  return areAllModest;
}

/// Whether `body` is sure to use `counter` as a subscript, which keeps it within an array.
bool indexesWith(const Block &body, const Variable &counter, std::set<Variable> modest) {
  modest.insert(counter);
  bool found = false;
  auto check = [&](const Expr &access) {
    for (const Expr &subscript : subscriptsOf(access))
      found |= isModest(subscript, modest) &&
               Polynomial::of(subscript).coefficientOf(counter) == Polynomial(1);
  };
  for (const Stmt &stmt : body) {
    forEachOperand(stmt,
                   [&](const Expr &operand) { analysis::forEachCertainLoad(operand, check); });
    found |= stmt->is<For>() && indexesWith(loopOf(stmt).body, counter, modest);
  }
  return found;
}

void countFromZero(For &loop) {
  Type type = loop.counter->type;
  Variable counter = makeVariable(loop.counter->name, longType(), loop.counter->location);
  Expr value = convertExactly(reference(counter), type);
  bool goesUp = loop.step > 0;
  Expr stride = constant(std::abs(loop.step), type);
  Expr distance = goesUp ? subtract(loop.end, loop.begin) : subtract(loop.begin, loop.end);
  if (std::abs(loop.step) != 1) {
    distance = add(binary(BinaryOp::Divide, add(distance, -1), stride), 1);
    value = multiply(value, stride);
  }
  value = goesUp ? add(loop.begin, value) : subtract(loop.begin, value);
  loop.end = convert(select(runsAtAll(loop), distance, constant(0, type)), longType());
  loop.begin = constant(0, longType());
  loop.step = 1;
  loop.body = substitute(loop.body, {{loop.counter, value}});
  loop.counter = counter;
}

/// Leaves a signed counter that threads past the end of the loop cannot overflow. A loop that
/// starts or ends at a modest value would run for years before it came near a limit.
Stmt withNormalCounter(const Stmt &stmt, const std::set<Variable> &outer) {
  const For &loop = loopOf(stmt);
  Expr begin = simplify(loop.begin);
  if (loop.counter->type->isSigned) {
    if (isModest(begin, outer) || isModest(simplify(loop.end), outer) ||
        indexesWith(loop.body, loop.counter, outer))
      return stmt;
  } else if (loop.step > 0 && constantValue(begin).value_or(-1) >= 0 && isModest(begin, {})) {
    // The bounds of any other unsigned loop may have wrapped, or may not fit a `long`.
    return withWideCounter(stmt);
  }
  return changeLoop(stmt, countFromZero);
}

Block withNormalLoops(const Block &block, const std::set<Variable> &outer) {
  Block result;
  for (Stmt stmt : block) {
    std::set<Variable> counters = outer;
    if (stmt->is<For>()) {
      stmt = withNormalCounter(withBody(stmt, withoutContinues(loopOf(stmt).body)), outer);
      counters.insert(loopOf(stmt).counter);
    }
    result.push_back(
        mapBlocks(stmt, [&](const Block &inner) { return withNormalLoops(inner, counters); }));
  }
  return result;
}

} // namespace

void normaliseLoops(Function &function) {
  function.body = simplify(withNormalLoops(function.body, {}));
}

} // namespace hmppc::transform
