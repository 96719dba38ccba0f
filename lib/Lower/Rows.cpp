#include "Common.h"
#include "RowUnits.h"
#include "Warp.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;
using schedule::fullBlockThreads;

namespace {

/// In steps, so that an `int` counts its terms.
constexpr int64_t longestRun = 1 << 20;
constexpr int64_t mostHeadsForLane = 8;
/// Left to itself, ptxas saves registers by waiting for some of a unit's loads before the others.
constexpr int64_t residentBlocks = 6;

Expr wide(int64_t value) {
  return constant(value, longType());
}

/// Each warp takes a span of the line of units, a unit for each lane in each step. Nothing is
/// assumed of the bounds: rows may overlap, or lie in any order.
///
///     rows:      each warp finishes the rows within its span, and leaves what it has of the others
///     cut_rows:  finishes those
///     join:      if the rows fold something themselves, one block joins what the spans have of it
class RowBuilder {
public:
  RowBuilder(const Band &axes, const schedule::Rows &plan, const VariantContext &context,
             llvm::function_ref<Expr(const Variable &)> elementsIn)
      : outer(loopOf(axes.front())), plan(plan), card(context.schedule.card), ids(context.ids),
        inner{*llvm::find_if(analysis::loopsOfRow(outer.body),
                             [&](const Stmt &each) { return loopOf(each).id == plan.loop; })},
        loop(loopOf(inner.front())), row(std::get<analysis::SparseRow>(analysis::findSparseRow(
                                         outer.body, inner.front(), context.pointsTo, plan.rules))),
        terms(inner, {plan.rules}, context.pointsTo, ids), finishing{withTotals(axes.front())},
        across(finishing, {plan.rulesOfRows}, context.pointsTo, ids),
        line(outer, row, plan.unit, guessEntries(context.pointsTo, elementsIn), card, ids, result) {
  }

  SegmentKernels run() {
    cutRows = forEachSpan("cut_rows", longType());
    lastSpans = forEachSpan("last_spans", intType());
    heads = forEachSpan(terms, "_heads");
    tails = forEachSpan(terms, "_tails");
    parts = forEachSpan(across, "s");
    result.kernels.push_back(takeSpans());
    result.kernels.push_back(finishCutRows());
    if (!parts.empty())
      result.kernels.push_back(joinSpans());
    return result;
  }

private:
  /// The loop over rows, with the inner loop's summary in place of that loop.
  Stmt withTotals(const Stmt &rows) const {
    Tuple next;
    for (const Variable &field : terms.folded.summary.next)
      next.push_back(reference(field));
    return withBody(
        rows, analysis::replacingLoop(outer.body, row.loop, terms.advance(terms.scalars(), next)));
  }

  /// The host cannot count the terms. The largest array that they read tells about how many.
  Expr guessEntries(const analysis::PointsTo &pointsTo,
                    llvm::function_ref<Expr(const Variable &)> elementsIn) const {
    Expr entries = wide(0);
    for (const Variable &array : freeVariables(row.toTerms))
      if (pointsTo.isParameter(array) && array->type->isPointer() &&
          constantBytes(innermostElement(array->type)).value_or(0) > 0)
        entries = maximum(entries, elementsIn(array));
    return entries;
  }

  Expr forEachSpan(const std::string &name, const Type &type) {
    return declareScratchArray(name, type, wide(RowUnits::mostSpans), result.scratch);
  }

  Tuple forEachSpan(const Summaries &summaries, const std::string &suffix) {
    Tuple arrays;
    for (const Variable &field : summaries.folded.summary.fields)
      arrays.push_back(forEachSpan(field->name + suffix, field->type));
    return arrays;
  }

  /// Runs a row whose terms come to `total`, and takes what it folds into `summary`.
  Block finish(const Expr &number, const Tuple &total, const Tuple &summary) const {
    Substitution values{{outer.counter, counterAt(outer, number)}};
    for (auto [field, value] : llvm::zip(terms.folded.summary.next, total))
      values[field] = value;
    return substitute(across.step(summary), values);
  }

  /// For code in which the lanes finish consecutive rows. If their order matters, only the first
  /// lane's `summary` counts.
  Block finishInOrder(const Warp &warp, const Tuple &summary,
                      llvm::function_ref<Block(const Tuple &)> build) const {
    if (across.folded.summary.commutes)
      return build(summary);
    Block block;
    Tuple own = across.declareSummary("_own", block);
    append(block, build(own));
    append(block, warp.join(across, own));
    append(block, across.join(summary, own));
    return block;
  }

  /// Takes into `own` what the row has of some units, from the term `number` on. The terms of one
  /// lie `stride` apart, and the units those of a whole warp apart. Each has at least one term.
  Block takeTerms(const Tuple &own, const Expr &number, const Expr &stride, const Expr &units,
                  int64_t count) const {
    Block block;
    Expr first = declareAs(loop.counter->name + "_first", counterAt(loop, number), block);
    Expr left = minimum(subtract(tripCount(loop), number), wide(INT32_MAX));
    Expr last = declareAs("last", add(convertExactly(left, intType()), -1), block);
    block.push_back(serially("step", constant(0), units, ids, [&](const Expr &step) {
      return Block{repeat("member", count, ids, [&](const Expr &member) {
        // Unlike a branch, taking the last term again in vain lets all the loads go together.
        Expr offset = add(multiply(step, count * card.warpThreads), multiply(member, stride));
        Expr held = minimum(offset, last);
        Expr distance = loop.step == 1 ? held : multiply(convert(held, longType()), loop.step);
        Block one{declare(loop.counter, convertExactly(add(first, distance), first->type))};
        Tuple next = terms.declareSummary("_next", one, own);
        append(one, terms.step(next));
        for (auto [field, value] : llvm::zip(own, next))
          one.push_back(assign(field, select(lessEqual(offset, last), value, field)));
        return clone(one, {}, ids);
      })};
    }));
    return block;
  }

  Block atLoopOf(const Expr &number, const Block &instead) const {
    return line.atRow(analysis::replacingLoop(row.toTerms, row.loop, instead), number);
  }

  /// The warp holds a group of rows, one in each lane. Places are counted from its span's start.
  struct Group {
    Expr base;  ///< The number of the first lane's row.
    Expr first; ///< The place of the lane's row,
    Expr end;   ///< and where that or the span ends.
    Tuple total;
  };

  /// The last lane whose `from` is not beyond this lane.
  Expr findOwner(const Warp &warp, const Expr &from, Block &out) const {
    Expr owner = declareMutable("owner", constant(0), out);
    out.push_back(repeat("level", llvm::Log2_64(card.warpThreads), ids, [&](const Expr &level) {
      Block block;
      Expr later = add(owner, binary(BinaryOp::ShiftRight, constant(card.warpThreads / 2), level));
      Expr start = declareAs("start", warp.fromLane(from, later), block);
      block.push_back(assign(owner, select(lessEqual(start, warp.lane), later, owner)));
      return block;
    }));
    return owner;
  }

  /// Takes the units from `place` on, and moves it past them.
  Block takeStep(const Warp &warp, const Group &group, const Expr &place) const {
    Block out;
    auto laneAt = [&](const std::string &name, const Expr &other) {
      Expr distance =
          minimum(maximum(subtract(other, place), constant(0)), constant(card.warpThreads));
      return declareAs(name, convertExactly(distance, intType()), out);
    };
    Expr from = laneAt("from", group.first);
    Expr owner = findOwner(warp, from, out);
    Expr behind = declareAs("behind", warp.fromLane(subtract(place, group.first), owner), out);
    Expr ahead = declareAs("ahead", warp.fromLane(subtract(group.end, place), owner), out);
    Expr steps = constant(1);
    Expr stride = constant(1);
    Expr number = multiply(convert(add(behind, warp.lane), longType()), plan.unit);
    if (terms.folded.summary.commutes) {
      // The lanes of a row take its terms in turn, so that they read neighbours. A row that has all
      // lanes keeps them for as many steps as it fills.
      Expr fills =
          allOf({lessEqual(constant(0), behind), lessEqual(constant(card.warpThreads), ahead)});
      Expr whole =
          convertExactly(minimum(divide(ahead, card.warpThreads), constant(longestRun)), intType());
      steps = declareAs("steps", select(fills, whole, constant(1)), out);
      Expr lowest = convertExactly(maximum(subtract(constant(0), behind), constant(0)), intType());
      Expr lanes = subtract(minimum(ahead, constant(card.warpThreads)), lowest);
      Expr inTurn = add(multiply(convert(maximum(behind, constant(0)), longType()), plan.unit),
                        subtract(warp.lane, lowest));
      stride = declareAs("lanes", convertExactly(lanes, intType()), out);
      number = inTurn;
    }
    Tuple own = terms.declareSummary("_own", out);
    number = declareAs("number", number, out);
    Block units =
        guard(less(number, tripCount(loop)), takeTerms(own, number, stride, steps, plan.unit));
    append(out, guard(less(warp.lane, ahead), atLoopOf(add(group.base, owner), units)));
    Expr beyond = convertExactly(minimum(ahead, constant(card.warpThreads)), intType());
    append(out, warp.join(terms, own, beyond));
    Tuple ofRow = warp.fromLane(terms, own, remainder(from, card.warpThreads), out);
    append(out,
           guard(allOf({less(from, constant(card.warpThreads)), less(add(place, from), group.end)}),
                 terms.join(group.total, ofRow)));
    out.push_back(increase(place, multiply(steps, card.warpThreads)));
    return out;
  }

  /// Registers are scarce, and the units of a loop with a narrow counter fit in an `int`.
  Expr asPlaceInRow(const Expr &place) const {
    return loop.counter->type->bits == 32 && plan.unit >= 4 ? convertExactly(place, intType())
                                                            : place;
  }

  /// Runs the rows from `base` on, whose units start at `place`, and moves both past them.
  Block takeGroup(const Warp &warp, const Expr &length, const Expr &base, const Expr &place,
                  const Tuple &summary) const {
    Block out;
    const Expr &span = warp.inGrid;
    auto within = [&](const std::string &name, const Expr &value) {
      Expr held = maximum(minimum(value, length), constant(0));
      return declareMutable(name, convertExactly(held, intType()), out);
    };
    Expr number = add(base, warp.lane);
    Expr units = line.unitsOf(number, out);
    Expr sum = declareMutable("sum", units, out);
    Expr before = warp.scan(sum, out);
    Expr start = declareAs("start", add(place, before), out);
    Expr end = add(start, units);
    Group group{base};
    group.end = within("end", end);
    Expr first = select(less(constant(0), end), minimum(start, length), wide(0));
    group.first = declareAs("first", asPlaceInRow(first), out);
    Expr isHere = less(group.first, group.end);
    Expr isHead = less(group.first, constant(0));
    Expr isCut = declareAs("is_cut", less(length, end), out);
    Expr lastSpan = convertExactly(add(span, divide(add(end, -1), line.spanLength)), intType());
    append(out, guard(allOf({isHere, equal(group.end, length)}),
                      {assign(index(cutRows, span), number),
                       assign(index(lastSpans, span), select(isHead, span, lastSpan))}));

    group.total = terms.declareSummary("", out);
    Expr next = within("next", place);
    out.push_back(increase(place, sum));
    Expr stop = within("stop", place);
    out.push_back(makeStmt(While{less(next, stop), takeStep(warp, group, next)}));
    append(out, finishInOrder(warp, summary, [&](const Tuple &own) {
             return guard(isHere,
                          guard(isHead, assignAll(elementsAt(heads, span), group.total),
                                guard(isCut, assignAll(elementsAt(tails, span), group.total),
                                      finish(number, group.total, own))));
           }));
    out.push_back(increase(base, constant(card.warpThreads)));
    return out;
  }

  Block takeUnits(const Warp &warp, const Tuple &summary) const {
    Block out;
    Expr origin = declareAs("origin", multiply(warp.inGrid, line.spanLength), out);
    Expr left = maximum(minimum(line.spanLength, subtract(line.length, origin)), wide(0));
    Expr length = declareAs("length", convertExactly(left, intType()), out);
    Block block;
    auto [first, start] = line.rowBefore(origin, block);
    Expr base = declareMutable("base", first, block);
    Expr place = declareMutable("place", subtract(start, origin), block);
    block.push_back(
        makeStmt(While{less(place, length), takeGroup(warp, length, base, place, summary)}));
    append(out, guard(less(constant(0), length), block));
    return out;
  }

  Block takeWholeRows(const Warp &warp, const Tuple &summary) const {
    Block out;
    Expr groups = divideRoundingUp(line.rows, card.warpThreads);
    Expr share = declareAs("share", divideRoundingUp(groups, line.spans), out);
    Expr first = multiply(warp.inGrid, share);
    Expr end = minimum(add(first, share), groups);
    int64_t count = plan.unit;
    out.push_back(serially("group", first, end, ids, [&](const Expr &group) {
      Expr number = add(multiply(group, card.warpThreads), warp.lane);
      return finishInOrder(warp, summary, [&](const Tuple &own) {
        Block block;
        Tuple total = terms.declareSummary("", block);
        Expr units = divideRoundingUp(tripCount(loop), count);
        Stmt all = serially("unit", wide(0), units, ids, [&](const Expr &unit) {
          return takeTerms(total, multiply(unit, count), constant(1), constant(1), count);
        });
        append(block, atLoopOf(number, {all}));
        append(block, finish(number, total, own));
        return guard(less(number, line.rows), block);
      });
    }));
    return out;
  }

  BuiltKernel takeSpans() const {
    BuiltKernel kernel = kernelOfWarps("rows", line.spans, card);
    kernel.residentBlocks = residentBlocks;
    Warp warp(kernel, card, ids);
    Block &out = kernel.body;
    Tuple summary = across.declareSummary("", out);
    append(out, guard(line.keepsRowsWhole, takeWholeRows(warp, summary), takeUnits(warp, summary)));
    if (across.folded.summary.commutes)
      append(out, warp.join(across, summary));
    append(out, warp.forFirstLane(assignAll(elementsAt(parts, warp.inGrid), summary)));
    return kernel;
  }

  /// Each lane takes the row that its span has cut, and the whole warp helps with a long one.
  BuiltKernel finishCutRows() const {
    BuiltKernel kernel =
        kernelOfWarps("cut_rows", divideRoundingUp(line.spans, card.warpThreads), card);
    Warp warp(kernel, card, ids);
    Block out;
    Expr span = declareAs("span", add(multiply(warp.inGrid, card.warpThreads), warp.lane), out);
    Expr isUsed = less(multiply(span, line.spanLength), line.length);
    Expr count = declareAs(
        "count", select(isUsed, subtract(index(lastSpans, span), span), constant(0)), out);
    Tuple rest = terms.declareSummary("_rest", out);
    Expr few = select(lessEqual(count, constant(mostHeadsForLane)), count, constant(0));
    out.push_back(
        serially("head", add(span, 1), add(add(span, few), 1), ids,
                 [&](const Expr &head) { return terms.join(rest, elementsAt(heads, head)); }));
    out.push_back(
        serially("owner", constant(0), constant(card.warpThreads), ids, [&](const Expr &owner) {
          Block block;
          Expr many = declareAs("many", warp.fromLane(count, owner), block);
          Expr first = add(add(subtract(span, warp.lane), owner), 1);
          Block helping;
          Tuple joined = warp.joinRange(terms, heads, first, add(first, many), helping);
          joined = warp.fromLane(terms, joined, constant(0), helping);
          append(helping, guard(equal(warp.lane, owner), assignAll(rest, joined)));
          append(block, guard(less(constant(mostHeadsForLane), many), helping));
          return block;
        }));
    Block ending;
    Tuple total = terms.declareSummary("", ending, elementsAt(tails, span));
    append(ending, terms.join(total, rest));
    Expr number = declareAs("row", index(cutRows, span), ending);
    Tuple summary = across.declareSummary("", ending, elementsAt(parts, span));
    append(ending, finish(number, total, summary));
    append(ending, assignAll(elementsAt(parts, span), summary));
    append(out, guard(less(constant(0), count), ending));
    append(kernel.body, guard(logicalNot(line.keepsRowsWhole), out));
    return kernel;
  }

  BuiltKernel joinSpans() const {
    BuiltKernel kernel{"join", {}, {fullBlockThreads, 1, 1}};
    Warp warp(kernel, card, ids);
    Block &out = kernel.body;
    Expr share =
        declareAs("share", divideRoundingUp(line.spans, fullBlockThreads / card.warpThreads), out);
    Expr first = multiply(warp.inBlock, share);
    Tuple own = warp.joinRange(across, parts, first, minimum(add(first, share), line.spans), out);
    Tuple whole = warp.gather(across, own, out);
    append(out, warp.join(across, whole));
    append(out, guard(equal(threadAlong(0), constant(0)), across.advance(across.scalars(), whole)));
    return kernel;
  }

  const For &outer;
  const schedule::Rows &plan;
  const schedule::Card &card;
  LoopIds &ids;
  SegmentKernels result;
  Band inner;
  const For &loop;
  analysis::SparseRow row;
  Summaries terms;
  Band finishing;
  Summaries across; ///< Of what the rows fold themselves.
  RowUnits line;
  Expr cutRows;   ///< Each span's last row,
  Expr lastSpans; ///< and, if that starts in the span, the span where it ends.
  Tuple heads;    ///< What each span has of a row that starts before it,
  Tuple tails;    ///< and of one that starts in it and ends after it.
  Tuple parts;    ///< What the rows that start in each span fold.
};

} // namespace

SegmentKernels buildRowKernels(const Band &axes, const schedule::Rows &plan,
                               const VariantContext &context,
                               llvm::function_ref<Expr(const Variable &)> elementsIn) {
  return RowBuilder(axes, plan, context, elementsIn).run();
}

} // namespace hmppc::lower
