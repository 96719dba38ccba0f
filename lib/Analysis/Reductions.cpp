#include "hmppc/Analysis/Reductions.h"

#include "hmppc/Analysis/Elements.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

#include <limits>

namespace hmppc::analysis {

using namespace ir;

namespace {

/// Without the conversions that C adds to compute in a wider type of the same kind.
Expr unconverted(Expr expr) {
  while (const auto *conversion = expr->as<Convert>()) {
    if (conversion->operand->type->isFloating() != expr->type->isFloating())
      break;
    expr = conversion->operand;
  }
  return expr;
}

Expr extremeOf(const Type &type, bool greatest) {
  if (type->isFloating()) {
    double infinity = std::numeric_limits<double>::infinity();
    return makeExpr(type, FloatingConstant{greatest ? infinity : -infinity});
  }
  if (!type->isSigned)
    return constant(greatest ? -1 : 0, type);
  return constant(greatest ? llvm::maxIntN(type->bits) : llvm::minIntN(type->bits), type);
}

class Recogniser {
public:
  explicit Recogniser(const Reduction &reduction) : op(reduction.op), total(reduction.variable) {}

  Stmt findOtherUse(const Block &block) const {
    for (const Stmt &stmt : block) {
      if (!mentions({stmt}, total) || isUpdate(stmt) || isGuardedExtreme(stmt))
        continue;
      Stmt found;
      forEachOperand(stmt, [&](const Expr &operand) {
        if (mentions(operand, total))
          found = stmt;
      });
      forEachBlock(stmt, [&](const Block &inner) { found = found ? found : findOtherUse(inner); });
      if (found)
        return found;
    }
    return nullptr;
  }

private:
  bool isTotal(const Expr &expr) const { return referencedVariable(unconverted(expr)) == total; }

  bool isUpdate(const Stmt &stmt) const {
    const auto *store = stmt->as<Assign>();
    return store && isTotal(store->place) && (accumulates(store->value) || absorbs(store->value));
  }

  /// `all = 0` is `all = all && 0`.
  bool absorbs(const Expr &value) const {
    auto known = constantValue(unconverted(value));
    return (op == ReduceOp::And && known == 0) || (op == ReduceOp::Or && known == 1);
  }

  /// Whether `value` is the total combined with terms that do not mention it.
  bool accumulates(const Expr &converted) const {
    Expr value = unconverted(converted);
    if (isTotal(value))
      return true;
    if ((op == ReduceOp::And || op == ReduceOp::Or) && value->is<Convert>() &&
        value->type->isFloating() && value->as<Convert>()->operand->is<Binary>())
      return accumulates(value->as<Convert>()->operand);
    auto combines = [&](const Expr &partial, const Expr &term) {
      return accumulates(partial) && !mentions(term, total);
    };
    if (const auto *node = value->as<Binary>()) {
      if (op == ReduceOp::Add && node->op == BinaryOp::Subtract)
        return combines(node->left, node->right);
      return node->op == operatorOf(op) &&
             (combines(node->left, node->right) || combines(node->right, node->left));
    }
    if (const auto *call = value->as<MathCall>()) {
      llvm::StringRef name = call->name;
      bool isOwn = (op == ReduceOp::Min && name.starts_with("fmin")) ||
                   (op == ReduceOp::Max && name.starts_with("fmax"));
      return isOwn && (combines(call->arguments[0], call->arguments[1]) ||
                       combines(call->arguments[1], call->arguments[0]));
    }
    if (const auto *choice = value->as<Select>())
      return choosesOwn(*choice);
    // A helper's body is out of sight, so `best = larger(best, x)` is taken on trust.
    const auto *call = value->as<Call>();
    auto isPartial = [&](const Expr &argument) { return mentions(argument, total); };
    return call && llvm::count_if(call->arguments, isPartial) == 1;
  }

  bool choosesOwn(const Select &choice) const {
    if (!mentions(choice.condition, total))
      return accumulates(choice.whenTrue) && accumulates(choice.whenFalse);
    return (isTotal(choice.whenFalse) && prefers(choice.condition, choice.whenTrue, true)) ||
           (isTotal(choice.whenTrue) && prefers(choice.condition, choice.whenFalse, false));
  }

  /// `if (x > best) best = x;`
  bool isGuardedExtreme(const Stmt &stmt) const {
    const auto *branch = stmt->as<If>();
    if (!branch || branch->whenTrue.size() != 1 || mentions(branch->whenFalse, total))
      return false;
    const auto *store = branch->whenTrue.front()->as<Assign>();
    return store && branch->whenFalse.empty() && isTotal(store->place) &&
           prefers(branch->condition, store->value, true);
  }

  /// Whether `test` comes out as `outcome` only where `candidate` is as extreme as the total.
  bool prefers(const Expr &test, const Expr &candidate, bool outcome) const {
    const auto *node = test->as<Binary>();
    if (!node || mentions(candidate, total) || (op != ReduceOp::Min && op != ReduceOp::Max))
      return false;
    if (node->op == BinaryOp::And && outcome)
      return (!mentions(node->left, total) && prefers(node->right, candidate, true)) ||
             (!mentions(node->right, total) && prefers(node->left, candidate, true));
    bool leftIsGreater = node->op == BinaryOp::Greater || node->op == BinaryOp::GreaterEqual;
    if (!leftIsGreater && node->op != BinaryOp::Less && node->op != BinaryOp::LessEqual)
      return false;
    bool candidateOnLeft = (leftIsGreater == outcome) == (op == ReduceOp::Max);
    return isTotal(candidateOnLeft ? node->right : node->left) &&
           sameExpr(unconverted(candidateOnLeft ? node->left : node->right),
                    unconverted(candidate));
  }

  ReduceOp op;
  Variable total;
};

} // namespace

Expr identityOf(ReduceOp op, const Type &type) {
  switch (op) {
  case ReduceOp::Multiply:
  case ReduceOp::And:
    return constant(1, type);
  case ReduceOp::BitAnd:
    return constant(-1, type);
  case ReduceOp::Min:
  case ReduceOp::Max:
    return extremeOf(type, op == ReduceOp::Min);
  default:
    // Adding it leaves even the sign of a zero alone.
    return type->isFloating() ? makeExpr(type, FloatingConstant{-0.0}) : constant(0, type);
  }
}

Stmt findOtherUse(const Block &body, const Reduction &reduction) {
  return Recogniser(reduction).findOtherUse(body);
}

bool obscures(const Expr &expr, const Variable &total) {
  bool narrows = expr->is<Convert>() && expr->type->bits < total->type->bits;
  return (expr->is<Call>() || narrows) && mentions(expr, total);
}

std::optional<ReduceOp> findOperator(const Block &body, const Variable &total) {
  bool isDoubtful = false;
  walkExprs(body, [&](const Expr &expr) { isDoubtful |= obscures(expr, total); });
  using enum ReduceOp;
  for (ReduceOp op : {Add, Multiply, BitAnd, BitOr, BitXor, And, Or}) {
    bool suitsType = isNumber(total->type) || (op != Add && op != Multiply && op != BitXor);
    if (!isDoubtful && suitsType && !findOtherUse(body, {op, total}))
      return op;
  }
  return std::nullopt;
}

std::vector<Reduction> findReductions(const Block &body, bool mayReorderTerms) {
  VariableChanges changes = changesIn(body);
  std::vector<Reduction> reductions;
  for (const Variable &total : freeVariables(body)) {
    if (!changes.assigned.contains(total) || changes.addressTaken.contains(total) ||
        !isNumber(total->type) || (total->type->isFloating() && !mayReorderTerms))
      continue;
    // Truth values need to know whether any iteration makes an update.
    if (auto op = findOperator(body, total); op && *op != ReduceOp::And && *op != ReduceOp::Or)
      reductions.push_back({*op, total});
  }
  return reductions;
}

} // namespace hmppc::analysis
