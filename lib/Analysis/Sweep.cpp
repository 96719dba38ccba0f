#include "Sweep.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace hmppc::analysis {

using namespace ir;

namespace {

Expr valueOf(const Variable &counter) {
  return convert(reference(counter), longType());
}

/// How the offset moves with one counter.
struct Axis {
  Variable counter;
  Expr stride; ///< Null if it is not the same in all iterations.
  bool falls = false;
  std::pair<size_t, int64_t> weight; ///< A guess at the size of the stride.
};

/// From the longest stride down if all strides are known, else from the outermost loop in.
std::vector<Axis> axesOf(const Expr &offset, const Nest &nest) {
  std::vector<Axis> axes;
  Polynomial sum = Polynomial::of(offset);
  for (const Variable &counter : nest.counters) {
    Axis &axis = axes.emplace_back(Axis{counter});
    std::optional<Polynomial> stride = sum.coefficientOf(counter);
    if (!stride || nest.all.varies(stride->toExpr(longType())))
      continue;
    int64_t leading = stride->constant();
    for (const Polynomial::Term &term : stride->terms())
      if (term.factors.size() == stride->degree())
        leading = term.coefficient;
    axis = {
        counter, stride->toExpr(longType()), leading < 0, {stride->degree(), std::abs(leading)}};
  }
  if (!llvm::all_of(axes, [](const Axis &axis) { return axis.stride != nullptr; }))
    return axes;
  std::vector<Axis> ordered;
  for (const Axis &axis : axes)
    ordered.insert(std::ranges::upper_bound(ordered, axis.weight, std::greater(), &Axis::weight),
                   axis);
  return ordered;
}

/// The first value of `counter` from `range.low` on that gives `counter + c` the greatest or the
/// least remainder in a `(counter + c) % n` or `(counter + c) & (n - 1)` of the offset, or null.
Expr turningPoint(const Expr &offset, const Variable &counter, const Interval &range,
                  bool isGreatest, Iterations &iterations) {
  Expr found;
  walk(offset, [&](const Expr &part) {
    const auto *node = part->as<Binary>();
    if (!node || iterations.varies(node->right) ||
        (node->op != BinaryOp::Remainder && node->op != BinaryOp::BitAnd) ||
        Polynomial::of(node->left).coefficientOf(counter) != Polynomial(1))
      return;
    Expr start = substitute(node->left, {{counter, range.low}});
    if (iterations.varies(start))
      return;
    Expr period =
        iterations.greatest(tidy(add(node->right, node->op == BinaryOp::BitAnd)), number(1));
    Expr wait = binary(BinaryOp::Modulo, tidy(subtract(number(-isGreatest), start)), period);
    Expr point = tidy(add(range.low, wait));
    found = select(lessEqual(point, range.high), point, isGreatest ? range.high : range.low);
  });
  return found;
}

/// The offset in the iteration where it probably is greatest or least: each counter in turn goes as
/// far as those before it allow, or if it `turns`, to its turning point. Any would be sound.
std::optional<Span> corner(Expr offset, const Nest &nest, const std::vector<Axis> &axes,
                           bool isGreatest, bool turns) {
  std::vector<Expr> constraints = nest.constraints;
  Iterations left = nest.all;
  for (const Axis &axis : axes) {
    std::optional<Interval> range = left.rangeOf(valueOf(axis.counter));
    if (!range)
      return std::nullopt;
    Expr value = turns ? turningPoint(offset, axis.counter, *range, isGreatest, left) : nullptr;
    if (!value)
      value = isGreatest != axis.falls ? range->high : range->low;
    // A counter stands only under a conversion to `long`, which this makes needless.
    Substitution fixed{{axis.counter, value}};
    offset = simplify(substitute(offset, fixed));
    left = nest.none;
    left.constrain(nest.condition);
    for (Expr &constraint : constraints) {
      constraint = simplify(substitute(constraint, fixed));
      left.constrain(constraint);
    }
    if (left.isEmpty())
      return std::nullopt;
  }
  Expr condition = left.condition();
  offset = tidy(offset);
  return condition ? std::optional(Span{condition, offset, offset}) : std::nullopt;
}

/// When one step along each axis outweighs all the steps along those after it, which makes the
/// corners the extremes. Null if never.
Expr isInOrder(llvm::ArrayRef<Axis> axes, Nest &nest) {
  std::vector<Expr> conditions;
  Expr spread = number(0);
  for (const Axis &axis : llvm::reverse(axes)) {
    std::optional<Interval> range = nest.all.rangeOf(valueOf(axis.counter));
    if (!axis.stride || !range || !nest.all.isExact())
      return nullptr;
    Expr stride = tidy(multiply(axis.stride, axis.falls ? -1 : 1));
    if (!nest.all.isNeverNegative(subtract(stride, spread)))
      conditions.push_back(lessEqual(spread, stride));
    spread = tidy(add(spread, multiply(stride, tidy(subtract(range->high, range->low)))));
  }
  return allOf(conditions);
}

} // namespace

std::optional<Sweep> sweepOf(const Expr &offset, Nest &nest, bool wantsReached) {
  std::optional<Interval> range = nest.all.rangeOf(offset);
  if (!range)
    return std::nullopt;
  Sweep sweep{{nest.condition, range->low, range->high}};
  if (nest.all.attainsRangeOf(offset)) {
    sweep.reached = {sweep.hull};
    return sweep;
  }
  std::vector<Axis> axes = axesOf(offset, nest);
  Expr isSharp = isInOrder(axes, nest);
  if (!isSharp && !wantsReached)
    return sweep;
  for (bool isGreatest : {false, true}) {
    Expr &end = isGreatest ? sweep.hull.last : sweep.hull.first;
    for (bool turns : {false, true}) {
      std::optional<Span> point = corner(offset, nest, axes, isGreatest, turns);
      if (!point)
        continue;
      sweep.reached.push_back(*point);
      if (Polynomial::of(point->first) == Polynomial::of(end))
        break;
      if (isSharp) {
        end = simplify(select(isSharp, point->first, end));
        break;
      }
    }
  }
  auto reaches = [&](const Expr &end) {
    return llvm::any_of(sweep.reached, [&](const Span &point) {
      return sameExpr(point.condition, nest.condition) &&
             Polynomial::of(point.first) == Polynomial::of(end);
    });
  };
  if (reaches(sweep.hull.first) && reaches(sweep.hull.last))
    sweep.reached = {sweep.hull};
  return sweep;
}

Expr leavesNoGap(const Expr &offset, int64_t width, Nest &nest) {
  std::vector<Axis> axes = axesOf(offset, nest);
  llvm::erase_if(axes, [](const Axis &a) { return a.stride && constantValue(a.stride) == 0; });
  std::vector<Variable> counters;
  std::vector<Expr> conditions;
  Expr covered = number(width);
  for (const Axis &axis : llvm::reverse(axes)) {
    std::optional<Interval> range = nest.all.rangeOf(valueOf(axis.counter));
    if (!axis.stride || !range)
      return nullptr;
    counters.push_back(axis.counter);
    Expr stride = nest.all.magnitude(axis.stride);
    Expr steps = tidy(subtract(range->high, range->low));
    if (!nest.all.isNeverNegative(subtract(covered, stride)))
      conditions.push_back(
          binary(BinaryOp::Or, lessEqual(stride, covered), equal(steps, number(0))));
    covered = tidy(add(covered, multiply(stride, steps)));
  }
  return nest.all.isBox(counters) ? simplify(allOf(conditions)) : nullptr;
}

} // namespace hmppc::analysis
