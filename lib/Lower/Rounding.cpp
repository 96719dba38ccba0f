#include "Rounding.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/CallValue.h"
#include "hmppc/IR/Walk.h"

namespace hmppc::lower {

using namespace ir;

namespace {

/// As a product that no compiler fuses with a sum, if it is one in floating point.
Expr unfused(const Expr &expr) {
  const auto *product = expr->as<Binary>();
  if (!product || product->op != BinaryOp::Multiply || !expr->type->isFloating())
    return expr;
  const char *name = expr->type->bits == 32 ? "__fmul_rn" : "__dmul_rn";
  return makeExpr(expr->type, MathCall{name, {product->left, product->right}});
}

Expr rounded(const Expr &expr, const Expr &place) {
  const auto *difference = expr->as<Binary>();
  if (!difference || difference->op != BinaryOp::Subtract || !expr->type->isFloating())
    return expr;
  const auto *widened = difference->left->as<Convert>();
  if (!sameExpr(widened ? widened->operand : difference->left, place))
    return expr;
  return binary(BinaryOp::Subtract, difference->left, unfused(difference->right), expr->location);
}

} // namespace

Block roundSubtractedProducts(const Block &body, const schedule::Schedule &schedule) {
  // Nothing is fused under `--fp=strict`.
  if (!schedule.mayReorderTerms)
    return body;
  return rewriteStmts(body, [](const Stmt &stmt) -> Block {
    const auto *store = stmt->as<Assign>();
    if (!store || owningVariable(store->place))
      return {stmt};
    Expr value =
        rewrite(store->value, [&](const Expr &expr) { return rounded(expr, store->place); });
    return {assign(store->place, value, stmt->location)};
  });
}

Block roundAllProducts(const Block &body) {
  return rewriteExprs(body, [](const Expr &expr) {
    Expr value = valueOfCall(expr);
    Expr apart = value ? rewrite(value, unfused) : nullptr;
    return apart != value ? apart : unfused(expr);
  });
}

} // namespace hmppc::lower
