#include "ImportWrapping.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <set>

namespace hmppc::frontend {

using namespace ir;

namespace {

bool mayOverflow(const Expr &expr) {
  const auto *operation = expr->as<Binary>();
  const auto *prefixed = expr->as<Unary>();
  if (!expr->type->isInteger() || !expr->type->isSigned)
    return false;
  if (prefixed)
    return prefixed->op == UnaryOp::Negate;
  return operation && operation->left->type->isInteger() &&
         (operation->op <= BinaryOp::Multiply || operation->op == BinaryOp::ShiftLeft);
}

/// Whether the operands of a position are parts of that position.
bool passesPositionOn(const Expr &expr) {
  return mayOverflow(expr) || (expr->is<Convert>() && expr->type->bits == 64);
}

class Wrapper {
public:
  explicit Wrapper(const Block &body) {
    walkExprs(body, [&](const Expr &expr) {
      if (const auto *element = expr->as<Index>())
        notePosition(element->index);
    });
    for (size_t known = 0; known != positions.size();) {
      known = positions.size();
      walk(body, [&](const Stmt &stmt) {
        if (const Expr value = positionSetBy(stmt))
          notePosition(value);
      });
    }
  }

  Stmt wrap(const Stmt &stmt) const {
    const Expr position = positionSetBy(stmt);
    return mapOperands(stmt, [&](const Expr &operand) {
      return wrap(operand, operand == position || stmt->is<For>());
    });
  }

private:
  void notePosition(const Expr &expr) {
    if (const Variable variable = referencedVariable(expr))
      positions.insert(variable);
    else if (passesPositionOn(expr))
      forEachOperand(expr, [&](const Expr &operand) { notePosition(operand); });
  }

  Expr positionSetBy(const Stmt &stmt) const {
    if (const auto *declaration = stmt->as<Declare>())
      return positions.contains(declaration->variable) ? declaration->value : nullptr;
    const auto *store = stmt->as<Assign>();
    return store && positions.contains(referencedVariable(store->place)) ? store->value : nullptr;
  }

  static Expr wrap(const Expr &original, bool isPosition) {
    const auto *element = original->as<Index>();
    const Expr expr = mapOperands(original, [&](const Expr &operand) {
      return wrap(operand,
                  element ? operand == element->index : isPosition && passesPositionOn(original));
    });
    if (isPosition || !mayOverflow(expr))
      return expr;
    const Type wrapping = integerType(expr->type->bits, false);
    auto asUnsigned = [&](const Expr &operand) {
      const auto *cast = operand->as<Convert>();
      return cast && sameType(cast->operand->type, wrapping) ? cast->operand
                                                             : convert(operand, wrapping);
    };
    const auto *operation = expr->as<Binary>();
    return convert(operation ? binary(operation->op, asUnsigned(operation->left),
                                      asUnsigned(operation->right), expr->location)
                             : subtract(constant(0), asUnsigned(expr->as<Unary>()->operand)),
                   expr->type);
  }

  std::set<Variable> positions; ///< Variables that are parts of subscripts.
};

} // namespace

Block withWrappingArithmetic(const Block &body) {
  const Wrapper wrapper(body);
  return rewriteStmts(body, [&](const Stmt &stmt) { return Block{wrapper.wrap(stmt)}; });
}

} // namespace hmppc::frontend
