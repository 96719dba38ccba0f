#include "Common.h"
#include "PrivateBins.h"
#include "Summaries.h"
#include "Variants.h"
#include "Warp.h"
#include "Windows.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;
using schedule::fullBlockThreads;

namespace {

/// A constant, so that the order of terms does not rest on the card.
constexpr int64_t mostSegments = 32 * fullBlockThreads;
constexpr int64_t summariesInFlight = 8;
constexpr int64_t mostGuardedStepsUnrolled = 4;

/// Makes the code for a lane's iterations of one step, from the code for one of them.
using OverIterations = llvm::function_ref<Block(const Block &)>;

/// The iterations are cut into groups, and each warp takes a segment of consecutive groups. In each
/// step of a group, each lane takes a few neighbouring iterations.
///
///     summarise:  each warp leaves the summary of its segment
///     join:       one block takes the scalars over all summaries, noting where each segment starts
///     scan:       each warp runs its segment from there
class SegmentBuilder {
public:
  SegmentBuilder(const Band &axes, const schedule::Segments &plan, const VariantContext &context)
      : axes(axes), loop(loopOf(axes.back())), plan(plan), card(context.schedule.card),
        ids(context.ids), summaries(axes, plan, context.pointsTo, context.ids),
        folded(summaries.folded) {}

  SegmentKernels run() {
    parts = scratchFor(folded.summary.fields, "s");
    if (folded.isScan)
      starts = scratchFor(folded.carried, "_starts");
    Block onHost = measure();
    result.kernels = {summarise()};
    result.kernels.front().onHost = onHost;
    if (!folded.folds.empty())
      result.kernels.push_back(join());
    if (folded.isScan)
      result.kernels.push_back(scan());
    return result;
  }

private:
  int64_t groupSpan() const { return card.warpThreads * plan.width * plan.steps; }
  int64_t stepSpan() const { return card.warpThreads * width; }
  int64_t steps() const { return groupSpan() / stepSpan(); }

  /// Each thread that joins takes consecutive segments, and finds them beside its neighbours'.
  Expr slotOf(const Expr &segment) const {
    return add(multiply(remainder(segment, perJoiner), fullBlockThreads),
               divide(segment, perJoiner));
  }

  Tuple scratchFor(const std::vector<Variable> &models, const std::string &suffix) {
    Tuple arrays;
    for (const Variable &model : models) {
      Variable array = makeVariable(model->name + suffix, pointerTo(model->type), model->location);
      result.scratch.push_back(declareScratch(array, constant(mostSegments, longType())));
      arrays.push_back(reference(array));
    }
    return arrays;
  }

  /// A row's places are the counter's values if its step is 1, and else the iterations' numbers.
  Block measure() {
    Block out;
    begin = loop.step == 1 ? convert(loop.begin, longType()) : constant(0, longType());
    end = loop.step == 1 ? convert(loop.end, longType()) : tripCount(loop);
    origin = declareAs(loop.counter->name + "_origin",
                       simplify(alignedBelow(begin, plan.width, plan.phase)), out);
    Expr perRow = maximum(divideRoundingUp(subtract(end, origin), groupSpan()), constant(0));
    groups = groupsPerRow =
        declareAs(axes.size() > 1 ? "groups_per_row" : "groups", simplify(perRow), out);
    for (const Stmt &outer : llvm::drop_end(axes))
      groups = multiply(groups, maximum(tripCount(loopOf(outer)), constant(0)));
    if (axes.size() > 1)
      groups = declareAs("groups", simplify(groups), out);
    share = declareAs("groups_per_warp",
                      simplify(maximum(divideRoundingUp(groups, mostSegments), constant(1))), out);
    segments = declareAs("segments", simplify(divideRoundingUp(groups, share)), out);
    perJoiner =
        declareAs("segments_per_joiner",
                  convertExactly(divideRoundingUp(segments, fullBlockThreads), intType()), out);
    if (plan.isAligned)
      isAligned = declareAs("is_aligned", plan.isAligned, out);
    return out;
  }

  /// A kernel in which each warp runs what `build` makes for its segment.
  BuiltKernel overSegments(const std::string &role, llvm::function_ref<Block(const Expr &)> build) {
    const int64_t warpsInBlock = card.warpsTogether(8);
    BuiltKernel kernel{role, {}, {warpsInBlock * card.warpThreads, 1, 1}};
    kernel.blocks[0] = divideRoundingUp(segments, warpsInBlock);
    lane = declareAs("lane", remainder(threadAlong(0), card.warpThreads), kernel.body);
    Expr segment = declareAs(
        "segment",
        add(multiply(blockAlong(0), warpsInBlock), divide(threadAlong(0), card.warpThreads)),
        kernel.body);
    append(kernel.body, guard(less(segment, segments), build(segment)));
    return kernel;
  }

  /// Runs what `build` makes for each step of the segment. The whole warp takes each step.
  Stmt overSteps(const Expr &segment, llvm::function_ref<Block(OverIterations)> build) {
    Variable group = makeVariable("group", longType());
    Block body;
    Substitution at;
    Expr rest = divide(reference(group), groupsPerRow);
    for (const Stmt &outer : llvm::reverse(llvm::drop_end(axes))) {
      const For &own = loopOf(outer);
      Expr number = outer == axes.front() ? rest : remainder(rest, tripCount(own));
      at[own.counter] = declareAs(own.counter->name, counterAt(own, number), body);
      rest = divide(rest, tripCount(own));
    }
    Expr inRow = axes.size() > 1 ? remainder(reference(group), groupsPerRow) : reference(group);
    Expr start = declareAs(loop.counter->name + "_group",
                           simplify(add(origin, multiply(inRow, groupSpan()))), body);
    Expr first =
        declareAs(loop.counter->name + "_lane", simplify(add(start, multiply(lane, width))), body);
    Block work = oneByOne(first, at, build);
    if (isAligned) {
      Expr isWhole = simplify(allOf({hasBegun(start), lessEqual(add(start, groupSpan()), end)}));
      work = guard(width > 1 ? allOf({isAligned, isWhole}) : isWhole, inVectors(first, at, build),
                   work);
    }
    append(body, work);
    Expr lowest = multiply(segment, share);
    return makeStmt(For{.id = ids.next(),
                        .counter = group,
                        .begin = lowest,
                        .end = minimum(add(lowest, share), groups),
                        .body = body,
                        .unrollHint = 1},
                    axes.front()->location);
  }

  Expr hasBegun(const Expr &place) const {
    return sameExpr(simplify(begin), origin) || plan.width == 1 ? constant(1)
                                                                : lessEqual(begin, place);
  }

  Block oneByOne(const Expr &first, Substitution at,
                 llvm::function_ref<Block(OverIterations)> build) {
    Stmt all = repeat("step", steps(), ids, [&](const Expr &step) {
      return build([&](const Block &code) {
        return Block{repeat("member", width, ids, [&](const Expr &member) {
          Block block;
          Expr place = declareAs(loop.counter->name,
                                 add(first, add(multiply(step, stepSpan()), member)), block);
          at[loop.counter] =
              loop.step == 1 ? convertExactly(place, loop.counter->type) : counterAt(loop, place);
          append(block,
                 guard(simplify(allOf({hasBegun(place), less(place, end)})), clone(code, at, ids)));
          return block;
        })};
      });
    });
    if (steps() <= mostGuardedStepsUnrolled)
      return {all};
    return {changeLoop(all, [](For &rolled) { rolled.mode = LoopMode::Serial; })};
  }

  /// The steps are the rows of a march, so that all their loads are asked for together.
  Block inVectors(const Expr &first, Substitution at,
                  llvm::function_ref<Block(OverIterations)> build) {
    Variable step = makeVariable("step", intType());
    analysis::Lanes lanes{loop.counter, width, Polynomial(plan.phase), step,
                          analysis::varyingVariables({axes.front()})};
    lanes.varying.insert(step);
    Expr counter = add(reference(loop.counter), multiply(reference(step), stepSpan()));
    Block loads;
    Block work = build([&](const Block &code) {
      Windows windows(substitute(code, {{loop.counter, counter}}), lanes,
                      convertExactly(first, loop.counter->type), nullptr, steps(), ids);
      auto atStep = [&](const Expr &row) {
        Substitution values = at;
        values[step] = row;
        return values;
      };
      append(loads, windows.open(atStep(constant(0))));
      loads.push_back(repeat("step", steps(), ids,
                             [&](const Expr &row) { return windows.loadAhead(atStep(row), row); }));
      return windows.run(at, reference(step), makeVariable("member", intType()));
    });
    loads.push_back(countTo(step, constant(steps()), work, ids, LoopMode::Unrolled));
    return loads;
  }

  Tuple declareShuffled(const Tuple &own, const Expr &mask, Block &out) const {
    Tuple values;
    for (const Expr &field : own) {
      Expr promoted = convert(field, add(field, field)->type);
      values.push_back(makeExpr(promoted->type, Shuffle{promoted, mask}));
    }
    return summaries.declareSummary("_other", out, values);
  }

  Stmt overLevels(llvm::function_ref<Block(const Expr &)> build) const {
    return repeat("level", llvm::Log2_64(card.warpThreads), ids, [&](const Expr &level) {
      return build(binary(BinaryOp::ShiftLeft, constant(1), level));
    });
  }

  /// Leaves the lanes' summaries, joined in order, in the first lane.
  Stmt joinLanes(const Tuple &own) const {
    return overLevels([&](const Expr &mask) {
      Block block;
      Tuple other = declareShuffled(own, mask, block);
      append(block, summaries.join(own, other));
      return block;
    });
  }

  /// Leaves them joined in every lane, and gives each lane those of the lanes before it.
  Tuple scanLanes(const Tuple &own, Block &out) const {
    Tuple before = summaries.declareSummary("_before", out);
    out.push_back(overLevels([&](const Expr &mask) {
      Block block;
      Tuple other = declareShuffled(own, mask, block);
      auto prependTo = [&](const Tuple &summary) {
        if (folded.summary.commutes)
          return summaries.join(summary, other);
        Block joined;
        Tuple both = summaries.declareSummary("_both", joined, other);
        append(joined, summaries.join(both, summary));
        append(joined, assignAll(summary, both));
        return joined;
      };
      Expr isUpper = binary(BinaryOp::BitAnd, lane, mask);
      append(block, guard(isUpper, prependTo(before)));
      append(block, folded.summary.commutes
                        ? summaries.join(own, other)
                        : guard(isUpper, prependTo(own), summaries.join(own, other)));
      return block;
    }));
    return before;
  }

  BuiltKernel summarise() {
    return overSegments("segments", [&](const Expr &segment) {
      Block block;
      Tuple total = summaries.declareSummary("", block);
      block.push_back(overSteps(segment, [&](OverIterations over) {
        if (folded.summary.commutes)
          return over(summaries.step(total));
        Block step;
        Tuple own = summaries.declareSummary("_own", step);
        append(step, over(summaries.step(own)));
        step.push_back(joinLanes(own));
        append(step, summaries.join(total, own));
        return step;
      }));
      if (folded.summary.commutes)
        block.push_back(joinLanes(total));
      append(block,
             guard(equal(lane, constant(0)), assignAll(elementsAt(parts, slotOf(segment)), total)));
      return block;
    });
  }

  /// Runs what `build` makes for the slot and the summary of each of the thread's segments.
  Stmt overOwnSegments(llvm::function_ref<Block(const Expr &, const Tuple &)> build) const {
    Variable number = makeVariable("number", intType());
    Block body;
    Expr slot =
        declareAs("slot", add(multiply(reference(number), fullBlockThreads), threadAlong(0)), body);
    Tuple next = summaries.declareSummary("_next", body, elementsAt(parts, slot));
    append(body, build(slot, next));
    Expr left = subtract(segments, multiply(threadAlong(0), perJoiner));
    return changeLoop(
        countTo(number, convertExactly(minimum(perJoiner, left), intType()), body, ids),
        [](For &own) { own.unrollHint = summariesInFlight; });
  }

  BuiltKernel join() {
    BuiltKernel kernel{"join", {}, {fullBlockThreads, 1, 1}};
    Block &out = kernel.body;
    Warp warp(kernel, card, ids);
    lane = warp.lane;
    Tuple state =
        folded.isScan ? summaries.declareScalars("_start", out, summaries.scalars()) : Tuple();
    auto joinOrScan = [&](const Tuple &own) {
      if (folded.isScan)
        return scanLanes(own, out);
      out.push_back(joinLanes(own));
      return Tuple();
    };

    Tuple own = summaries.declareSummary("", out);
    out.push_back(overOwnSegments(
        [&](const Expr &, const Tuple &next) { return summaries.join(own, next); }));
    Tuple lanesBefore = joinOrScan(own);
    Tuple whole = warp.gather(summaries, own, out);
    Tuple warpsBefore = joinOrScan(whole);
    append(out, guard(equal(threadAlong(0), constant(0)),
                      summaries.advance(summaries.scalars(), whole)));
    if (!folded.isScan)
      return kernel;

    Tuple ofOwnWarp = warp.fromLane(summaries, warpsBefore, warp.inBlock, out);
    append(out, summaries.advance(state, ofOwnWarp));
    append(out, summaries.advance(state, lanesBefore));
    out.push_back(overOwnSegments([&](const Expr &slot, const Tuple &next) {
      Block block = assignAll(elementsAt(starts, slot), state);
      append(block, summaries.advance(state, next));
      return block;
    }));
    // Its threads read the scalars that the first of them sets.
    kernel.sharesStores = true;
    return kernel;
  }

  BuiltKernel scan() {
    width = plan.hasCursors ? 1 : plan.width;
    return overSegments("scan", [&](const Expr &segment) {
      Block block;
      Tuple running = summaries.declareScalars("_warp", block, elementsAt(starts, slotOf(segment)));
      Stmt together = overSteps(segment, [&](OverIterations over) {
        Block step;
        Tuple own = summaries.declareSummary("", step);
        append(step, over(summaries.step(own)));
        Tuple before = scanLanes(own, step);
        Tuple state = summaries.declareScalars("", step, running);
        append(step, summaries.advance(state, before));
        append(step, over(summaries.carrying(loop.body, state)));
        append(step, summaries.advance(running, own));
        return step;
      });
      Expr areApart =
          summaries.keepsCursorsApart(elementsAt(starts, constant(0)), summaries.scalars());
      Block inOrder = guard(equal(add(segment, lane), constant(0)),
                            summaries.carrying({axes.front()}, running));
      append(block, guard(areApart, {together}, inOrder));
      return block;
    });
  }

  const Band &axes;
  const For &loop;
  const schedule::Segments &plan;
  const schedule::Card &card;
  LoopIds &ids;
  Summaries summaries;
  const analysis::FoldedBody &folded;
  int64_t width = plan.width; ///< In the kernel being built.
  SegmentKernels result;
  Tuple parts;  ///< The summary of each segment.
  Tuple starts; ///< The carried scalars as each segment begins.
  Expr begin;
  Expr end;
  Expr origin; ///< Of a row's first group.
  Expr groupsPerRow;
  Expr groups;
  Expr share;
  Expr segments;
  Expr perJoiner;
  Expr isAligned;
  Expr lane;
};

} // namespace

SegmentKernels buildSegmentKernels(const Band &axes, const schedule::Segments &plan,
                                   const VariantContext &context) {
  SegmentKernels built = SegmentBuilder(axes, plan, context).run();
  if (hasAtomic({axes.front()})) {
    BuiltKernel &kernel = built.kernels.front();
    kernel.role = "bins";
    kernel.body = withPrivateBins(kernel.body, plan, kernel.threads[0], context, kernel.onHost);
  }
  return built;
}

} // namespace hmppc::lower
