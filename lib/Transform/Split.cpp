#include "hmppc/Transform/Split.h"

#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Satisfiable.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::transform {

using namespace ir;
using analysis::Context;

namespace {

Expr wide(const Expr &value) {
  return convert(value, longType());
}

bool isProved(const Expr &claim, const Context &context) {
  std::vector<Expr> conditions = context.facts();
  conditions.push_back(logicalNot(substitute(claim, context.definitions())));
  for (const Variable &variable : freeVariables(allOf(conditions))) {
    if (!sameType(variable->type, intType()))
      continue;
    conditions.push_back(lessEqual(constant(llvm::minIntN(32)), reference(variable)));
    conditions.push_back(lessEqual(reference(variable), constant(llvm::maxIntN(32))));
  }
  return !analysis::maySatisfy(conditions);
}

/// `Min` or `Max`, or just the operand that is known to win.
Expr extremeOf(BinaryOp op, const Expr &left, const Expr &right, const Context &context) {
  if (isProved(lessEqual(left, right), context))
    return op == BinaryOp::Min ? left : right;
  if (isProved(lessEqual(right, left), context))
    return op == BinaryOp::Min ? right : left;
  return binary(op, left, right);
}

Expr unlessProved(const Expr &condition, const Context &context) {
  if (isProved(condition, context))
    return constant(1);
  return isProved(logicalNot(condition), context) ? constant(0) : condition;
}

Block boundedByGuard(const Stmt &stmt, const Context &context) {
  const For &loop = loopOf(stmt);
  const If *branch = loneGuard(loop.body);
  if (!branch || !hasPlainRange(loop))
    return {stmt};
  analysis::VariableSet changing = analysis::changingVariables(loop.body);
  auto isFit = [&](const Variable &variable) {
    return variable == loop.counter ||
           (!changing.contains(variable) && mayBound(variable, context));
  };
  Stmt bounded = stmt;
  std::vector<Expr> others;
  for (const Expr &test : conjunctsOf(branch->condition)) {
    std::optional<Polynomial> slack = analysis::slackOf(test);
    int64_t slope = slack ? analysis::Element{nullptr, *slack}.stride(loop.counter).value_or(0) : 0;
    if (std::abs(slope) != 1 || !llvm::all_of(freeVariables(test), isFit)) {
      others.push_back(test);
      continue;
    }
    Polynomial rest = *slack - Polynomial::atom(reference(loop.counter)) * slope;
    Block narrowed =
        slope > 0 ? narrow(bounded, (rest * -1).toExpr(longType()), nullptr, context)
                  : narrow(bounded, nullptr, (rest + Polynomial(1)).toExpr(longType()), context);
    if (narrowed.empty())
      return {};
    bounded = narrowed.front();
  }
  return {withBody(bounded, guard(allOf(others), branch->whenTrue))};
}

} // namespace

bool hasPlainRange(const For &loop) {
  return loop.step == 1 && !analysis::mayTrap(loop.begin) && !analysis::mayTrap(loop.end);
}

bool mayBound(const Variable &variable, const Context &context) {
  // Any other 64-bit value may be too great to add to.
  return llvm::is_contained(context.counters(), variable) ||
         (variable->type->isInteger() && variable->type->bits <= 32 &&
          !context.pointsTo().escapes(variable));
}

Block narrow(const Stmt &stmt, const Expr &first, const Expr &end, const Context &context) {
  For loop = loopOf(stmt);
  const Type &type = loop.counter->type;
  auto fits = [&](const Expr &value) {
    return type->bits == 64 ||
           isProved(allOf({lessEqual(constant(llvm::minIntN(type->bits)), value),
                           lessEqual(value, constant(llvm::maxIntN(type->bits)))}),
                    context);
  };
  // A bound that the counter's type cannot hold stops at the loop's other end.
  auto closer = [&](BinaryOp op, const Expr &own, const Expr &wanted, const Expr &other) {
    if (fits(wanted))
      return extremeOf(op, own, simplify(convertExactly(wanted, type)), context);
    BinaryOp converse = op == BinaryOp::Min ? BinaryOp::Max : BinaryOp::Min;
    return simplify(convertExactly(binary(converse, binary(op, own, wide(wanted)), other), type));
  };
  if (first)
    loop.begin = closer(BinaryOp::Max, loop.begin, first, loop.end);
  if (end)
    loop.end = closer(BinaryOp::Min, loop.end, end, loop.begin);
  if (isProved(lessEqual(loop.end, loop.begin), context))
    return {};
  return {makeStmt(loop, stmt->location)};
}

PivotParts splitAt(const Stmt &stmt, const Expr &pivot, const Context &context, LoopIds &ids) {
  const For &loop = loopOf(stmt);
  Expr exact = pivot->type->isSigned ? pivot : wide(pivot);
  Expr isInRange = simplify(allOf({unlessProved(lessEqual(loop.begin, exact), context),
                                   unlessProved(less(exact, loop.end), context)}));
  Substitution atPivot{{loop.counter, convertExactly(pivot, loop.counter->type)}};
  PivotParts parts{narrow(stmt, nullptr, pivot, context),
                   guard(isInRange, clone(loop.body, atPivot, ids)),
                   clone(narrow(stmt, add(wide(pivot), 1), nullptr, context), {}, ids)};
  context.learn(parts.pivot);
  context.learn(parts.after);
  return parts;
}

Block guardsToBounds(const Block &block, const Context &context) {
  return context.map(block, [](const Stmt &stmt, const Context &here) -> Block {
    Block bounded = stmt->is<For>() ? boundedByGuard(stmt, here) : Block{stmt};
    if (bounded.empty())
      return {};
    Context inside = stmt->is<For>() ? here.inside(loopOf(bounded.front())) : here;
    return {mapBlocks(bounded.front(),
                      [&](const Block &inner) { return guardsToBounds(inner, inside); })};
  });
}

} // namespace hmppc::transform
