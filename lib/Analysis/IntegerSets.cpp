#include "IntegerSets.h"

#include "hmppc/Analysis/Satisfiable.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

constexpr unsigned long operationQuota = 500'000;

std::optional<BinaryOp> operatorOf(isl_ast_expr_op_type type) {
  switch (type) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return BinaryOp::And;
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return BinaryOp::Or;
  case isl_ast_expr_op_add:
    return BinaryOp::Add;
  case isl_ast_expr_op_sub:
    return BinaryOp::Subtract;
  case isl_ast_expr_op_mul:
    return BinaryOp::Multiply;
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
    return BinaryOp::Divide;
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return BinaryOp::Remainder;
  case isl_ast_expr_op_min:
    return BinaryOp::Min;
  case isl_ast_expr_op_max:
    return BinaryOp::Max;
  case isl_ast_expr_op_eq:
    return BinaryOp::Equal;
  case isl_ast_expr_op_le:
    return BinaryOp::LessEqual;
  case isl_ast_expr_op_lt:
    return BinaryOp::Less;
  case isl_ast_expr_op_ge:
    return BinaryOp::GreaterEqual;
  case isl_ast_expr_op_gt:
    return BinaryOp::Greater;
  default:
    return std::nullopt;
  }
}

/// The same for the same factors in any order. It looks only at what most often tells them apart.
size_t keyOf(const std::vector<Expr> &factors) {
  size_t key = 0;
  for (const Expr &factor : factors)
    walk(factor, [&](const Expr &part) {
      key += llvm::hash_combine(referencedVariable(part).get(), constantValue(part).value_or(0));
    });
  return key;
}

size_t numberOf(llvm::StringRef name) {
  return std::stoul(name.drop_front().str());
}

} // namespace

IntegerSets::IntegerSets(VariableSet sided)
    : context(isl_ctx_alloc(), isl_ctx_free), sided(std::move(sided)) {
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context.get(), operationQuota);
}

void IntegerSets::resetQuota() {
  isl_ctx_reset_operations(context.get());
}

isl::set IntegerSets::everything() const {
  return isl::set::universe(isl::space::unit(context.get()));
}

isl::set IntegerSets::nothing() const {
  return isl::set::empty(isl::space::unit(context.get()));
}

isl::pw_aff IntegerSets::number(int64_t value) const {
  return everything().pw_aff_on_domain(value);
}

isl::id IntegerSets::idOf(const Unknown &unknown) const {
  return isl::manage(isl_id_alloc(context.get(), unknown.name.c_str(), nullptr));
}

isl::pw_aff IntegerSets::unknown(const std::vector<Expr> &factors, Side side) {
  bool varies = llvm::any_of(factors, [&](const Expr &factor) { return isSided(factor); });
  auto owner = varies ? std::optional(side) : std::nullopt;
  std::vector<size_t> &similar = numbersByKey[keyOf(factors)];
  for (size_t number : similar)
    if (unknowns[number].side == owner &&
        Polynomial::sameFactors(unknowns[number].factors, factors))
      return value(unknowns[number]);
  similar.push_back(unknowns.size());
  unknowns.push_back({factors, owner, "u" + std::to_string(unknowns.size())});
  return value(unknowns.back());
}

isl::pw_aff IntegerSets::value(const Unknown &unknown) const {
  return everything().param_pw_aff_on_domain(idOf(unknown));
}

isl::pw_aff IntegerSets::factorValue(const Expr &factor, Side side) {
  if (auto known = constantValue(factor); known && (factor->type->isSigned || *known >= 0))
    return number(*known);
  if (const auto *choice = factor->as<Select>()) {
    isl::set condition = holds(choice->condition, side);
    return value(choice->whenTrue, side)
        .intersect_params(condition)
        .union_add(value(choice->whenFalse, side).intersect_params(condition.complement()));
  }
  const auto *node = factor->as<Binary>();
  if (!node || !node->left->type->isInteger())
    return unknown({factor}, side);
  auto left = [&] { return value(node->left, side); };
  int64_t right = constantValue(node->right).value_or(0);
  if (node->op == BinaryOp::Min)
    return left().min(value(node->right, side));
  if (node->op == BinaryOp::Max)
    return left().max(value(node->right, side));
  if (node->op == BinaryOp::Divide && right > 0)
    return left().tdiv_q(number(right));
  if (node->op == BinaryOp::Remainder && right > 0)
    return left().tdiv_r(number(right));
  if (node->op == BinaryOp::Modulo && right > 0)
    return left().mod(right);
  if (node->op == BinaryOp::ShiftRight && right > 0 && right < 32)
    return left().scale_down(int64_t{1} << right).floor();
  if (node->op == BinaryOp::BitAnd && right > 0 && llvm::isMask_32(right) && llvm::isInt<32>(right))
    return left().mod(right + 1);
  return unknown({factor}, side);
}

isl::pw_aff IntegerSets::value(const Polynomial &polynomial, Side side) {
  isl::pw_aff sum = number(polynomial.constant());
  for (const Polynomial::Term &term : polynomial.terms()) {
    isl::pw_aff product = term.factors.size() == 1 ? factorValue(term.factors.front(), side)
                                                   : unknown(term.factors, side);
    sum = sum.add(product.scale(term.coefficient));
  }
  return sum;
}

isl::pw_aff IntegerSets::value(const Expr &expr, Side side) {
  return value(Polynomial::of(expr), side);
}

isl::set IntegerSets::translate(const Expr &condition, Side side) {
  if (const auto *negation = condition->as<Unary>(); negation && negation->op == UnaryOp::Not)
    return holds(negation->operand, side).complement();
  const auto *node = condition->as<Binary>();
  if (node && node->op == BinaryOp::And)
    return holds(node->left, side).intersect(holds(node->right, side));
  if (node && node->op == BinaryOp::Or)
    return holds(node->left, side).unite(holds(node->right, side));
  bool compares = node && node->op >= BinaryOp::Less && node->op <= BinaryOp::NotEqual;
  if (!compares || !node->left->type->isInteger())
    return value(condition, side).ne_set(number(0));
  isl::pw_aff left = value(node->left, side);
  isl::pw_aff right = value(node->right, side);
  switch (node->op) {
  case BinaryOp::Less:
    return left.lt_set(right);
  case BinaryOp::LessEqual:
    return left.le_set(right);
  case BinaryOp::Greater:
    return left.gt_set(right);
  case BinaryOp::GreaterEqual:
    return left.ge_set(right);
  case BinaryOp::Equal:
    return left.eq_set(right);
  default:
    return left.ne_set(right);
  }
}

isl::set IntegerSets::holds(const Expr &condition, Side side) {
  auto found = translated.find({condition, side});
  if (found == translated.end())
    found =
        translated.emplace(std::pair(condition, side), translate(condition, side).coalesce()).first;
  return found->second;
}

isl::set IntegerSets::holds(const std::vector<Expr> &conditions, Side side) {
  isl::set all = everything();
  for (const Expr &condition : conditions)
    all = all.intersect(holds(condition, side));
  return all;
}

std::vector<IntegerSets::Unknown> IntegerSets::unknownsIn(const isl::set &set) const {
  std::set<size_t> numbers;
  for (int position = 0; position < isl_set_dim(set.get(), isl_dim_param); ++position)
    numbers.insert(numberOf(isl_set_get_dim_name(set.get(), isl_dim_param, position)));
  std::vector<Unknown> found;
  for (size_t number : numbers)
    found.push_back(unknowns[number]);
  return found;
}

bool IntegerSets::involves(const isl::set &set, Selector selects) const {
  return llvm::any_of(unknownsIn(set), selects);
}

isl::set IntegerSets::eliminate(isl::set set, Selector selects) const {
  for (const Unknown &known : unknownsIn(set))
    if (selects(known))
      set = set.project_out_param(idOf(known));
  return set.coalesce();
}

Expr IntegerSets::toExpr(const isl::set &set) const {
  isl::ast_build build = isl::ast_build::from_context(isl::set::universe(set.space()));
  Expr condition = toExpr(build.expr_from(set));
  return condition ? simplify(condition) : nullptr;
}

Expr IntegerSets::toExpr(const isl::pw_aff &value, const isl::set &context) const {
  isl::ast_build build = isl::ast_build::from_context(context.intersect(value.domain()));
  Expr result = toExpr(build.expr_from(value.gist(context)));
  return result ? simplify(result) : nullptr;
}

Expr IntegerSets::toExpr(const isl::ast_expr &expr) const {
  if (expr.isa<isl::ast_expr_int>())
    return constant(expr.as<isl::ast_expr_int>().val().num_si(), longType());
  if (expr.isa<isl::ast_expr_id>()) {
    const Unknown &known = unknowns[numberOf(expr.as<isl::ast_expr_id>().id().name())];
    Expr product = constant(1, longType());
    for (const Expr &factor : known.factors)
      product = multiply(product, convert(factor, longType()));
    return product;
  }
  auto operation = expr.as<isl::ast_expr_op>();
  isl_ast_expr_op_type type = isl_ast_expr_op_get_type(operation.get());
  Expr first = toExpr(operation.arg(0));
  if (first && type == isl_ast_expr_op_minus)
    return subtract(constant(0), first);
  Expr second = first && operation.n_arg() > 1 ? toExpr(operation.arg(1)) : nullptr;
  if (second && type == isl_ast_expr_op_fdiv_q)
    return binary(BinaryOp::Divide, subtract(first, binary(BinaryOp::Modulo, first, second)),
                  second);
  if (second && (type == isl_ast_expr_op_select || type == isl_ast_expr_op_cond)) {
    Expr third = toExpr(operation.arg(2));
    return third ? select(first, second, third) : nullptr;
  }
  auto op = operatorOf(type);
  Expr result = op && second ? binary(*op, first, second) : nullptr;
  for (unsigned position = 2; result && position < operation.n_arg(); ++position) {
    Expr more = toExpr(operation.arg(static_cast<int>(position)));
    result = more ? binary(*op, result, more) : nullptr;
  }
  return result;
}

bool maySatisfy(const std::vector<Expr> &conditions) {
  IntegerSets sets({});
  try {
    return !sets.holds(conditions, Side::First).is_empty();
  } catch (const isl::exception &) {
    return true;
  }
}

} // namespace hmppc::analysis
