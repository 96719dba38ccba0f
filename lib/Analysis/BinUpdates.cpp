#include "Updates.h"
#include "hmppc/Analysis/Bins.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace hmppc::analysis {

using namespace ir;
using Form = Combiner::Form;

namespace {

bool isExtreme(ReduceOp op) {
  return op == ReduceOp::Min || op == ReduceOp::Max;
}

/// Without the conversion that a store adds.
Expr computed(const Expr &value) {
  const auto *conversion = value->as<Convert>();
  return conversion && conversion->operand->type->kind == value->type->kind ? conversion->operand
                                                                            : value;
}

/// Reads one update, with a variable in the place of its bin.
class UpdateReader {
public:
  explicit UpdateReader(const Expr &place)
      : place(place), type(place->type), bin(makeVariable("bin", type)) {}

  std::optional<BinUpdate> readStore(const Expr &stored) const {
    Expr value = named(stored);
    if (!mentions(value, bin))
      return readFlag(value);
    if (!isNumber(type))
      return std::nullopt;
    if (auto op = findOperator({assign(reference(bin), value)}, bin); op && *op < ReduceOp::And) {
      Combiner combiner{.op = *op};
      return made(combiner, simplify(substitute(value, {{bin, combiner.identity(type)}})));
    }
    value = computed(value);
    if (const auto *choice = value->as<Select>()) {
      if (isBin(choice->whenFalse))
        return readChoice(choice->condition, choice->whenTrue);
      if (isBin(choice->whenTrue))
        return readChoice(logicalNot(choice->condition), choice->whenFalse);
    }
    const auto *node = value->as<Binary>();
    if (node && (node->op == BinaryOp::Min || node->op == BinaryOp::Max) && isBin(node->left))
      return readChoice(node->op == BinaryOp::Min ? less(node->right, node->left)
                                                  : less(node->left, node->right),
                        node->right);
    return value->is<MathCall>() ? readCall(*value->as<MathCall>()) : std::nullopt;
  }

  /// Its other tests all move before the comparison with the bin.
  std::optional<BinUpdate> readChoice(const Expr &condition, const Expr &stored) const {
    std::vector<Expr> tests = conjunctsOf(named(condition));
    auto readsBin = [&](const Expr &test) { return mentions(test, bin); };
    auto own = llvm::find_if(tests, readsBin);
    if (!isNumber(type) || llvm::count_if(tests, readsBin) != 1 ||
        std::any_of(own + 1, tests.end(), mayTrap))
      return std::nullopt;
    auto contest = contestOf(*own, [&](const Variable &variable) { return variable == bin; });
    if (!contest || readsBin(contest->candidate) || !storesCandidate(contest->candidate, stored))
      return std::nullopt;
    Combiner combiner{.op =
                          contest->comparison >= BinaryOp::Greater ? ReduceOp::Max : ReduceOp::Min};
    if (type->isFloating())
      combiner = {Form::Choice, combiner.op, contest->comparison, contest->takesUnordered};
    tests.erase(own);
    return BinUpdate{place, allOf(tests), combiner,
                     convert(withoutWidening(contest->candidate), type)};
  }

private:
  Expr named(const Expr &root) const {
    return rewrite(root,
                   [&](const Expr &expr) { return sameExpr(expr, place) ? reference(bin) : expr; });
  }

  bool isBin(const Expr &expr) const { return referencedVariable(withoutWidening(expr)) == bin; }

  BinUpdate made(const Combiner &combiner, const Expr &term) const {
    return {place, constant(1), combiner, convert(term, type)};
  }

  /// Rounding keeps the order of candidates, but wrapping does not.
  bool storesCandidate(const Expr &compared, const Expr &stored) const {
    Expr candidate = withoutWidening(compared);
    bool isSame = sameExpr(withoutWidening(stored), candidate) ||
                  sameExpr(withoutWidening(computed(stored)), candidate);
    return isSame && (type->isFloating() || withoutWidening(convert(candidate, type)) == candidate);
  }

  std::optional<BinUpdate> readFlag(const Expr &value) const {
    std::optional<int64_t> flag = constantValue(simplify(value));
    if (!flag || type->isPointer())
      return std::nullopt;
    return made({.form = Form::Flag, .op = ReduceOp::Or, .flag = *flag}, value);
  }

  std::optional<BinUpdate> readCall(const MathCall &call) const {
    if (!type->isFloating() || !llvm::is_contained({"fmin", "fminf", "fmax", "fmaxf"}, call.name))
      return std::nullopt;
    bool isFirst = isBin(call.arguments[0]);
    const Expr &term = call.arguments[isFirst ? 1 : 0];
    if ((!isFirst && !isBin(call.arguments[1])) || mentions(term, bin))
      return std::nullopt;
    return made({Form::Library, call.name.starts_with("fmin") ? ReduceOp::Min : ReduceOp::Max},
                term);
  }

  Expr place;
  Type type;
  Variable bin;
};

} // namespace

Expr Combiner::identity(const Type &type) const {
  return form == Form::Library
             ? makeExpr(type, FloatingConstant{std::numeric_limits<double>::quiet_NaN()})
             : identityOf(op, type);
}

Expr Combiner::hasEffect(const Expr &total) const {
  if (form == Form::Library)
    return logicalNot(makeExpr(intType(), MathCall{"isnan", {total}}));
  Expr differs = binary(BinaryOp::NotEqual, total, identity(total->type));
  if (!total->type->isFloating() || op != ReduceOp::Add)
    return differs;
  return binary(BinaryOp::Or, differs,
                logicalNot(makeExpr(intType(), MathCall{"signbit", {total}})));
}

Expr Combiner::combine(const Expr &bin, const Expr &term) const {
  const Type &type = bin->type;
  switch (form) {
  case Form::Flag:
    return constant(flag, type);
  case Form::Library: {
    std::string name = op == ReduceOp::Min ? "fmin" : "fmax";
    return makeExpr(type, MathCall{type->bits == 32 ? name + "f" : name, {bin, term}});
  }
  case Form::Choice: {
    Expr wins = binary(comparison, term, bin);
    for (const Expr &side : takesUnordered ? std::vector{term, bin} : std::vector<Expr>())
      wins = binary(BinaryOp::Or, wins, makeExpr(intType(), MathCall{"isnan", {side}}));
    return select(wins, term, bin);
  }
  case Form::Operator:
    break;
  }
  Type wide = isExtreme(op) ? type : ringOf(type);
  return convert(binary(operatorOf(op), convert(bin, wide), convert(term, wide)), type);
}

Stmt Combiner::atomically(const Expr &bin, const Expr &term, const Location &location) const {
  return makeStmt(Assign{bin, combine(bin, convert(term, bin->type)), Atomic{operatorOf(op)}},
                  location);
}

std::optional<BinUpdate> binUpdateIn(const Stmt &stmt) {
  const auto *branch = stmt->as<If>();
  bool isChoice = branch && branch->whenTrue.size() == 1 && branch->whenFalse.empty();
  const auto *store = (isChoice ? branch->whenTrue.front() : stmt)->as<Assign>();
  if (!store || store->place->is<Reference>() || (store->atomic && store->atomic->isCaptured))
    return std::nullopt;
  UpdateReader reader(store->place);
  return isChoice ? reader.readChoice(branch->condition, store->value)
                  : reader.readStore(store->value);
}

} // namespace hmppc::analysis
