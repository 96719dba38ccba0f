#include "Atomics.h"

#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;
using Op = Primitive::Op;

namespace {

/// Sums and bits of integers come out the same in any type that is wide enough.
Expr unconverted(Expr expr) {
  while (expr->is<Convert>() && expr->type->isInteger() &&
         expr->as<Convert>()->operand->type->isInteger())
    expr = expr->as<Convert>()->operand;
  return expr;
}

/// `e`, if `value` is `place op e`; else null.
Expr termOf(const Expr &value, const Expr &place, BinaryOp op) {
  const auto *node = unconverted(value)->as<Binary>();
  bool subtracts = node && op == BinaryOp::Add && node->op == BinaryOp::Subtract;
  if (!node || (node->op != op && !subtracts))
    return nullptr;
  const Expr &right = node->right;
  if (sameExpr(unconverted(node->left), place))
    return subtracts ? makeExpr(right->type, Unary{UnaryOp::Negate, right}) : right;
  if (sameExpr(unconverted(right), place))
    return node->left;
  Expr first = place->type->isFloating() ? termOf(node->left, place, op) : nullptr;
  return first ? binary(node->op, first, right) : nullptr;
}

/// `e`, if `value` chooses between `place` and `e` by comparing the two; else null.
Expr rivalOf(const Expr &value, const Expr &place) {
  const auto *choice = value->as<Select>();
  const auto *test = (choice ? choice->condition : value)->as<Binary>();
  if (!test || test->op == BinaryOp::And || test->op == BinaryOp::Or)
    return nullptr;
  Expr rival = sameExpr(test->left, place)    ? test->right
               : sameExpr(test->right, place) ? test->left
                                              : nullptr;
  bool isChosen =
      rival && (!choice || sameExpr(choice->whenTrue, rival) || sameExpr(choice->whenFalse, rival));
  return isChosen ? rival : nullptr;
}

/// The one instruction that makes the update, if the target has it.
std::optional<Primitive> instructionFor(const Assign &update, Target target) {
  static const std::map<BinaryOp, Op> instructions = {
      {BinaryOp::Add, Op::AtomicAdd},  {BinaryOp::BitAnd, Op::AtomicAnd},
      {BinaryOp::BitOr, Op::AtomicOr}, {BinaryOp::BitXor, Op::AtomicXor},
      {BinaryOp::Min, Op::AtomicMin},  {BinaryOp::Max, Op::AtomicMax}};
  auto found = instructions.find(update.atomic->commutesAs.value_or(BinaryOp::Equal));
  if (found == instructions.end())
    return std::nullopt;
  const auto [op, instruction] = *found;
  const Type &type = update.place->type;
  bool isExtreme = op == BinaryOp::Min || op == BinaryOp::Max;
  bool exists = target == Target::Cpu
                    ? type->isInteger() && !isExtreme
                    : type->bits >= 32 && (type->isInteger() || op == BinaryOp::Add);
  Expr term =
      isExtreme ? rivalOf(update.value, update.place) : termOf(update.value, update.place, op);
  if (!exists || !term)
    return std::nullopt;
  return Primitive{instruction, {addressOf(update.place), convert(term, type)}};
}

/// Tries until no other thread has come between the read and the store.
Block retryLoop(const Assign &update, const Variable &old, const Location &location) {
  Expr value = rewrite(update.value, [&](const Expr &expr) {
    return sameExpr(expr, update.place) ? reference(old) : expr;
  });
  Variable done = makeVariable("done", boolType(), location);
  Expr goesOn = logicalNot(reference(done));
  // An extreme only moves one way, so a candidate that has lost once has lost for good.
  const auto &[commutesAs, isCaptured] = *update.atomic;
  if (!isCaptured && (commutesAs == BinaryOp::Min || commutesAs == BinaryOp::Max))
    goesOn = allOf({goesOn, binary(BinaryOp::NotEqual, value, reference(old))});
  Stmt attempt = makeStmt(Primitive{Op::AtomicReplace,
                                    {addressOf(update.place), addressOf(reference(old)), value,
                                     addressOf(reference(done))}},
                          location);
  return {declare(old, update.place, location), declare(done, constant(0, boolType()), location),
          makeStmt(While{goesOn, {attempt}}, location)};
}

class AtomicLowering {
public:
  AtomicLowering(const Block &body, const schedule::NestPlan &plan, analysis::PointsTo pointsTo,
                 Target target)
      : pointsTo(std::move(pointsTo)), target(target) {
    this->pointsTo.learn(body);
    own = analysis::declaredVariables(body);
    for (const Reduction &reduction : plan.reductions)
      own.insert(reduction.variable);
  }

  Block lower(const Block &block) const {
    Block result;
    for (const Stmt &stmt : block) {
      const auto *update = stmt->as<Assign>();
      if (!update || !update->atomic)
        result.push_back(mapBlocks(stmt, [&](const Block &inner) { return lower(inner); }));
      else if (isOwn(update->place))
        result.push_back(assign(update->place, update->value, stmt->location));
      else
        lowerUpdate(*update, stmt->location, result);
    }
    return result;
  }

private:
  bool isOwn(const Expr &place) const {
    analysis::VariableSet objects = pointsTo.objectsAt(place);
    // By now a variable stands in the place of each such parameter, and is among the objects too.
    std::erase_if(objects, [](const Variable &object) { return object->isPerBlock; });
    return !objects.empty() &&
           llvm::all_of(objects, [&](const Variable &object) { return own.contains(object); });
  }

  void lowerUpdate(const Assign &update, const Location &location, Block &out) const {
    // Distribution may have given the captured value an array.
    const auto *kept = out.empty() ? nullptr : out.back()->as<Assign>();
    if (update.atomic->isCaptured && kept && sameExpr(kept->value, update.place)) {
      Variable old = makeVariable("old", update.place->type);
      Stmt keep = assign(kept->place, reference(old), location);
      out.back() = declare(old, update.place, location);
      lowerUpdate(update, location, out);
      out.push_back(keep);
      return;
    }
    const auto *capture = out.empty() ? nullptr : out.back()->as<Declare>();
    Variable old;
    if (update.atomic->isCaptured && capture && capture->value &&
        sameExpr(capture->value, update.place)) {
      old = capture->variable;
      out.pop_back();
    }
    std::optional<Primitive> instruction = instructionFor(update, target);
    if (!instruction) {
      append(out, retryLoop(update, old ? old : makeVariable("old", update.place->type), location));
      return;
    }
    if (old) {
      out.push_back(declare(old, nullptr, location));
      instruction->operands.push_back(addressOf(reference(old)));
    }
    out.push_back(makeStmt(*instruction, location));
  }

  analysis::PointsTo pointsTo;
  Target target;
  analysis::VariableSet own;
};

} // namespace

Block lowerAtomics(const Block &body, const schedule::NestPlan &plan,
                   const analysis::PointsTo &pointsTo, Target target) {
  return hasAtomic(body) ? AtomicLowering(body, plan, pointsTo, target).lower(body) : body;
}

} // namespace hmppc::lower
