#include "Summaries.h"

#include "Updates.h"
#include "hmppc/Analysis/Reductions.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <limits>

namespace hmppc::analysis {

using namespace ir;
using Kind = Fold::Kind;

namespace {

enum State : int64_t { Untouched, Updated, Restarted };

bool isStrict(BinaryOp comparison) {
  return comparison == BinaryOp::Less || comparison == BinaryOp::Greater;
}

Expr isNumeric(const Expr &value) {
  return value->type->isFloating() ? equal(value, value) : constant(1);
}

Expr either(const Expr &left, const Expr &right) {
  return binary(BinaryOp::Or, left, right);
}

/// `sum + term`, and what rounding takes from it (Knuth's two-sum). Where the sum is not finite,
/// nothing is taken.
std::pair<Expr, Expr> twoSum(const Expr &sum, const Expr &term, Block &out) {
  Expr rounded = declareAs("rounded", add(sum, term), out);
  Expr taken = declareAs("taken", subtract(rounded, sum), out);
  Expr lost =
      declareAs("lost", add(subtract(sum, subtract(rounded, taken)), subtract(term, taken)), out);
  return {rounded, select(isNumeric(lost), lost, constant(0, lost->type))};
}

} // namespace

FoldSummary::FoldSummary(const Fold &fold, Summary &summary) : fold(fold) {
  const std::string &name = fold.total->name;
  value = addField(name + "_part", emptyValue(), summary);
  if (fold.scales)
    factor = addField(name + "_factor", constant(1, value.own->type), summary);
  if (fold.kind == Kind::Compensated)
    error = addField(name + "_error", emptyValue(), summary);
  for (const Variable &companion : fold.companions)
    companions[companion] =
        addField(companion->name + "_part", constant(0, companion->type), summary);
  if (needsState())
    state = addField(name + "_state", constant(Untouched), summary);

  append(summary.join, followedByNext(true));
  append(summary.advance, followedByNext(false));
  // Among floating-point values that tie, the sign of a zero tells which was taken.
  bool hasTies =
      fold.kind == Kind::Choice && (!companions.empty() || fold.total->type->isFloating());
  summary.commutes &= !fold.restarts && !fold.scales && !hasTies;
}

FoldSummary::Field FoldSummary::addField(const std::string &name, const Expr &empty,
                                         Summary &summary) const {
  summary.fields.push_back(makeVariable(name, empty->type, fold.total->location));
  summary.next.push_back(makeVariable(name + "_next", empty->type, fold.total->location));
  summary.empty.push_back(empty);
  return {reference(summary.fields.back()), reference(summary.next.back())};
}

Expr FoldSummary::emptyValue() const {
  const Type &type = fold.total->type;
  if (fold.kind == Kind::Linear)
    return identityOf(ReduceOp::Add, ringOf(type));
  if (fold.kind == Kind::Extreme)
    return makeExpr(type, FloatingConstant{std::numeric_limits<double>::quiet_NaN()});
  return identityOf(fold.op, type);
}

/// Unless the empty value leaves every total as it is.
bool FoldSummary::needsState() const {
  // A factor of 0 restarts an integer, but would not drop an infinity or a NaN.
  if (fold.kind == Kind::Linear)
    return fold.restarts && fold.total->type->isFloating();
  bool tieMatters = !companions.empty() && !isStrict(fold.comparison);
  bool makesTruthValue = fold.op == ReduceOp::And || fold.op == ReduceOp::Or;
  return fold.restarts || fold.takesUnordered || tieMatters || makesTruthValue;
}

Block FoldSummary::take(bool intoFields) const {
  Block block{assign(intoFields ? value.own : reference(fold.total), value.next)};
  for (const Variable &companion : fold.companions) {
    const Field &field = companions.at(companion);
    block.push_back(assign(intoFields ? field.own : reference(companion), field.next));
  }
  return block;
}

/// For a next run that has only updated the value.
Block FoldSummary::merge(bool intoFields) const {
  Expr total = intoFields ? value.own : reference(fold.total);
  Block block;
  switch (fold.kind) {
  case Kind::Latest:
    return {};
  case Kind::Accumulation:
    return {assign(total, binary(operatorOf(fold.op), total, value.next))};
  case Kind::Extreme: {
    std::string name = fold.op == ReduceOp::Min ? "fmin" : "fmax";
    name += total->type->bits == 32 ? "f" : "";
    return {assign(total, makeExpr(total->type, MathCall{name, {total, value.next}}))};
  }
  case Kind::Compensated: {
    auto [sum, lost] = twoSum(total, value.next, block);
    if (intoFields)
      block.push_back(assign(error.own, add(error.own, add(lost, error.next))));
    block.push_back(assign(total, intoFields ? sum : add(sum, add(lost, error.next))));
    return block;
  }
  case Kind::Linear:
    block.push_back(
        assign(total, applied({factor.next, value.next}, convert(total, value.own->type))));
    if (intoFields && fold.scales)
      block.push_back(assign(factor.own, multiply(factor.next, factor.own)));
    return block;
  case Kind::Choice:
    Expr wins = binary(fold.comparison, value.next, total);
    if (fold.takesUnordered)
      wins = either(wins, logicalNot(isNumeric(total)));
    if (intoFields && state.own)
      wins = either(equal(state.own, constant(Untouched)), wins);
    return guard(wins, take(intoFields));
  }
  return block;
}

Block FoldSummary::followedByNext(bool intoFields) const {
  Block block = merge(intoFields);
  if (!state.own)
    return block;
  block = guard(equal(state.next, constant(Updated)), block);
  if (fold.restarts || fold.takesUnordered)
    block = guard(equal(state.next, constant(Restarted)), take(intoFields), block);
  if (intoFields)
    append(block, reach(state.next));
  return block;
}

Block FoldSummary::reach(const Expr &level) const {
  return state.own ? Block{assign(state.own, maximum(state.own, level))} : Block();
}

Block FoldSummary::linearUpdateOf(const Expr &assigned) const {
  LinearUpdate update = *linearUpdate(assigned, fold.total);
  Block block;
  if (update.factor)
    update.factor = declareAs("factor", update.factor, block);
  block.push_back(assign(value.own, simplify(applied(update, value.own))));
  if (update.restarts || update.factor)
    block.push_back(assign(factor.own, update.restarts ? constant(0, factor.own->type)
                                                       : multiply(update.factor, factor.own)));
  append(block, reach(constant(update.restarts ? Restarted : Updated)));
  return block;
}

Block FoldSummary::addInTwoParts(const Expr &term) const {
  Block block;
  auto [sum, lost] = twoSum(value.own, declareAs("term", term, block), block);
  block.push_back(assign(error.own, add(error.own, lost)));
  block.push_back(assign(value.own, sum));
  return block;
}

Block FoldSummary::update(const Stmt &assignment, bool isChosen) const {
  const Assign &store = *assignment->as<Assign>();
  if (Variable target = referencedVariable(store.place); target != fold.total)
    return {assign(companions.at(target).own, store.value, assignment->location)};
  if (fold.kind == Kind::Linear)
    return linearUpdateOf(store.value);
  if (fold.kind == Kind::Compensated) {
    Expr term = linearUpdate(store.value, fold.total)->offset;
    return term ? addInTwoParts(term) : Block();
  }
  Block block{
      assign(value.own, substitute(store.value, {{fold.total, value.own}}), assignment->location)};
  Expr level = constant(isChosen || mentions(store.value, fold.total) ? Updated : Restarted);
  // Once a NaN is taken, so is the candidate after it: what came before no longer counts.
  if (isChosen && fold.takesUnordered)
    level = select(isNumeric(value.own), level, constant(Restarted));
  append(block, reach(level));
  return block;
}

Block FoldSummary::noteRestart() const {
  return reach(constant(Restarted));
}

Expr FoldSummary::contest(const Expr &test, const Expr &candidate) const {
  Expr wins = substitute(test, {{fold.total, value.own}});
  if (!state.own)
    return wins;
  Expr isFirst = equal(state.own, constant(Untouched));
  return either(fold.takesUnordered ? isFirst : simplify(allOf({isFirst, isNumeric(candidate)})),
                wins);
}

} // namespace hmppc::analysis
