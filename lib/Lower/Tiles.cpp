#include "Tiles.h"

#include "Common.h"
#include "Windows.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::Contraction;

namespace {

/// The arrays of results start as zeros.
bool declaresZero(const Stmt &stmt) {
  const auto *declaration = stmt->as<Declare>();
  if (!declaration || !declaration->value)
    return declaration != nullptr;
  const auto *conversion = declaration->value->as<Convert>();
  Expr value = conversion ? conversion->operand : declaration->value;
  return analysis::isNumber(value->type) && sameExpr(value, constant(0, value->type));
}

/// A kernel for a contraction:
///
///     prologue of each result
///     for the depths before those that all results have:  step of each result, from memory
///     for each whole copy of the common depths:           step of each result, from shared memory
///     for the depths after those:                         step of each result, from memory
///     epilogue of each result
///
/// Each result so takes its steps in the original order.
class TileBuilder {
public:
  TileBuilder(const Band &axes, const schedule::Tiles &plan, const VariantContext &context)
      : contraction(*analysis::findContraction(axes, plan.rows.axis, plan.columns.axis,
                                               context.schedule.mayReorderTerms)),
        frame{contraction,
              plan,
              side(contraction.rows, plan.rows, plan, context.schedule.card, true),
              side(contraction.columns, plan.columns, plan, context.schedule.card, false),
              {},
              {},
              0,
              {},
              {},
              {},
              context.ids},
        kernel{llvm::formatv("{0}{1}_{2}x{3}", plan.usesVectors ? "aligned_" : "",
                             plan.usesMatrixUnits ? "matrices" : "tiles", plan.rows.tile,
                             plan.columns.tile)} {
    placeBatchAxis(axes, plan.rows.axis, plan.columns.axis, kernel);
  }

  BuiltKernel run() {
    placeThreads();
    Block work;
    for (const Variable &variable : contraction.carried) {
      Type row = arrayOf(variable->type, constant(frame.columns.registers));
      Variable array = makeVariable(variable->name, arrayOf(row, constant(frame.rows.registers)));
      work.push_back(declare(array, makeExpr(array->type, Aggregate{})));
      frame.results[variable] = reference(array);
    }
    if (!llvm::all_of(contraction.prologue, declaresZero))
      append(work, forEachResult(contraction.prologue));
    append(work, runDepths());
    append(work, forEachResult(contraction.epilogue));

    Expr hasResults = constant(1);
    if (contraction.slack)
      hasResults = lessEqual(constant(0), overTile(contraction.slack->toExpr(longType()), true));
    append(kernel.body, guard(simplify(hasResults), work));
    return kernel;
  }

private:
  Side side(const For &loop, const schedule::TileSide &cut, const schedule::Tiles &plan,
            const schedule::Card &card, bool isRows) const {
    if (plan.usesMatrixUnits)
      return {loop, cut.tile, cut.registers, isRows ? 1 : 2, isRows ? 8 : 4};
    return {loop, cut.tile, cut.registers, contraction.lanes.width,
            isRows ? card.warpThreads / 8 : 8};
  }

  void placeThreads() {
    Side &rows = frame.rows;
    Side &columns = frame.columns;
    Block &out = kernel.body;
    const int64_t warpThreads = rows.lanes * columns.lanes;
    frame.threads = kernel.threads[0] = rows.warps() * columns.warps() * warpThreads;
    kernel.residentBlocks = frame.plan.residentBlocks;
    rows.origin = placeTile(rows.loop, rows.tile, 1, kernel);
    columns.origin = placeTile(columns.loop, columns.tile, 0, kernel);
    frame.thread = declareAs("thread", threadAlong(0), out);
    Expr warp = declareAs("warp", divide(frame.thread, warpThreads), out);
    Expr lane = frame.lane = declareAs("lane", remainder(frame.thread, warpThreads), out);

    // Pairs of neighbouring lanes differ in their rows, for which shared memory needs fewest
    // cycles.
    Expr laneRow = add(multiply(divide(lane, 16), 2), remainder(lane, 2));
    Expr laneColumn = remainder(divide(lane, 2), 8);
    if (frame.plan.usesMatrixUnits) {
      laneRow = divide(lane, columns.lanes);
      laneColumn = remainder(lane, columns.lanes);
    }
    auto place = [&](Side &side, const Expr &warpNumber, const Expr &laneNumber) {
      Expr ofWarp =
          side.warps() > 1 ? multiply(warpNumber, side.registers * side.lanes) : constant(0);
      side.first = declareAs(side.loop.counter->name + "_thread",
                             simplify(add(ofWarp, multiply(laneNumber, side.group))), out);
    };
    place(rows, divide(warp, columns.warps()), laneRow);
    place(columns, remainder(warp, columns.warps()), laneColumn);
  }

  /// The greatest or least value over the block's tile of what is linear in both counters.
  Expr overTile(const Expr &linear, bool greatest) const {
    Substitution corner;
    for (const Side *side : {&frame.rows, &frame.columns}) {
      bool rises = Polynomial::of(linear).coefficientOf(side->loop.counter)->constant() > 0;
      corner[side->loop.counter] = rises == greatest
                                       ? heldWithin(side->loop, add(side->origin, side->tile - 1))
                                       : side->origin;
    }
    return simplify(substitute(linear, corner));
  }

  Block forEachResult(const Block &original) const {
    Block part = assigningInstead(original, contraction.carried);
    const Side &rows = frame.rows;
    const Side &columns = frame.columns;
    return {repeat("row", rows.registers, frame.ids, [&](const Expr &row) {
      Block block;
      Expr counter = declareAs(rows.loop.counter->name, rows.counter(row), block);
      Stmt groups = repeat("group", columns.registers / columns.group, frame.ids,
                           [&](const Expr &group) { return forGroup(part, row, counter, group); });
      append(block, guard(less(counter, rows.loop.end), {groups}));
      return block;
    })};
  }

  Block forGroup(const Block &part, const Expr &row, const Expr &rowCounter,
                 const Expr &group) const {
    const Side &columns = frame.columns;
    Block block;
    Expr first = declareAs(columns.loop.counter->name,
                           add(columns.origin, columns.groupOffset(group)), block);
    Variable member = makeVariable("member", intType());
    Substitution at = frame.resultAt(row, add(multiply(group, columns.group), reference(member)));
    at[frame.rows.loop.counter] = rowCounter;

    Expr counter = add(first, reference(member));
    Substitution one = at;
    one[columns.loop.counter] = counter;
    std::vector<Expr> exists{less(counter, columns.loop.end)};
    if (contraction.slack)
      exists.push_back(
          lessEqual(constant(0), substitute(contraction.slack->toExpr(longType()), one)));
    Block oneByOne =
        clone({countTo(member, constant(columns.group), guard(allOf(exists), substitute(part, one)),
                       frame.ids, LoopMode::Unrolled)},
              {}, frame.ids);
    if (!frame.plan.usesVectors || contraction.slack ||
        analysis::findStreams(part, contraction.lanes).streams.empty()) {
      append(block, oneByOne);
      return block;
    }
    Windows windows(part, contraction.lanes, first, nullptr, 1, frame.ids);
    Block together = windows.open(at);
    append(together, windows.loadAhead(at, constant(0)));
    append(together, windows.run(at, constant(0), member));
    append(block,
           guard(lessEqual(add(first, columns.group), columns.loop.end), together, oneByOne));
    return block;
  }

  Block runDepths() {
    const For &depth = contraction.depth;
    const std::string &name = depth.counter->name;
    const Type &type = depth.counter->type;
    int64_t copyDepth = frame.plan.depth;
    Block block;
    Expr lowest = depth.begin;
    Expr highest = depth.end;
    frame.begin = depth.begin;
    Expr commonEnd = depth.end;
    if (contraction.isRagged()) {
      lowest = declareAs(name + "_lowest", overTile(depth.begin, false), block);
      highest = declareAs(name + "_highest", overTile(depth.end, true), block);
      Expr latest = convert(overTile(depth.begin, true), longType());
      Expr rounded =
          add(latest, binary(BinaryOp::Modulo, subtract(constant(0), latest), constant(copyDepth)));
      frame.begin = declareAs(name + "_begin",
                              simplify(convertExactly(minimum(rounded, highest), type)), block);
      commonEnd = maximum(overTile(depth.end, false), frame.begin);
    }
    Expr length = multiply(divide(subtract(commonEnd, frame.begin), copyDepth), copyDepth);
    frame.end = declareAs(name + "_end", simplify(add(frame.begin, length)), block);

    if (contraction.isRagged())
      block.push_back(runFromMemory(lowest, frame.begin));
    Block copied = frame.plan.usesMatrixUnits ? runOnMatrixUnits(frame, kernel.body)
                                              : runInRegisters(frame, kernel.body);
    append(block,
           guard(contraction.isRagged() ? less(frame.begin, frame.end) : constant(1), copied));
    block.push_back(runFromMemory(frame.end, highest));
    return block;
  }

  Stmt runFromMemory(const Expr &begin, const Expr &end) const {
    For loop = contraction.depth;
    const Side &rows = frame.rows;
    const Side &columns = frame.columns;
    if (contraction.isRagged()) {
      Expr counter = reference(loop.counter);
      loop.body =
          guard(allOf({lessEqual(loop.begin, counter), less(counter, loop.end)}), loop.body);
    }
    loop.body = {repeat("row", rows.registers, frame.ids, [&](const Expr &row) {
      return Block{repeat("column", columns.registers, frame.ids, [&](const Expr &column) {
        Block block;
        Substitution at = frame.resultAt(row, column);
        for (const auto &[side, number] : {std::pair(&rows, row), std::pair(&columns, column)})
          at[side->loop.counter] = declareAs(side->loop.counter->name,
                                             heldWithin(side->loop, side->counter(number)), block);
        append(block, substitute(loop.body, at));
        return block;
      })};
    })};
    loop.begin = begin;
    loop.end = end;
    loop.requests.clear();
    loop.unrollHint = 1;
    return clone({makeStmt(loop)}, {}, frame.ids).front();
  }

  Contraction contraction;
  TileFrame frame;
  BuiltKernel kernel;
};

} // namespace

Expr Side::groupOffset(const Expr &number) const {
  return add(first, multiply(number, group * lanes));
}

Expr Side::counter(const Expr &number) const {
  return simplify(add(add(origin, groupOffset(divide(number, group))), remainder(number, group)));
}

Substitution TileFrame::resultAt(const Expr &row, const Expr &column) const {
  Substitution values;
  for (const auto &[variable, array] : results)
    values[variable] = cell(array, {row, column});
  return values;
}

TileCopy::TileCopy(const TileFrame &frame, const analysis::Operand &operand, int64_t width,
                   Block &out)
    : runsAlongDepth(!operand.loads.empty() && operand.loads.front().runsAlongDepth), width(width),
      runs(llvm::divideCeil(frame.sideOf(operand).tile * frame.plan.depth / width, frame.threads)),
      frame(frame), side(frame.sideOf(operand)),
      runsPerLine((runsAlongDepth ? frame.plan.depth : side.tile) / width) {
  // Where there are more threads than runs, some copy the same values to the same cells.
  int64_t lines = runsAlongDepth ? side.tile : frame.plan.depth;
  const std::string &name = operand.standIn->name;
  Expr number = divide(frame.thread, runsPerLine);
  line = declareAs(name + "_line",
                   frame.threads > lines * runsPerLine ? remainder(number, lines) : number, out);
  start = declareAs(name + "_start", multiply(remainder(frame.thread, runsPerLine), width), out);
}

Stmt TileCopy::forEachRun(llvm::function_ref<Block(const Cell &, const Expr &)> visit) const {
  return repeat("run", runs, frame.ids, [&](const Expr &run) {
    Expr own = add(line, multiply(run, frame.threads / runsPerLine));
    return visit(runsAlongDepth ? Cell{own, start} : Cell{start, own}, run);
  });
}

TileCopy::Cell TileCopy::along(const Cell &cell, const Expr &distance) const {
  return runsAlongDepth ? Cell{cell.offset, add(cell.depth, distance)}
                        : Cell{add(cell.offset, distance), cell.depth};
}

Substitution TileCopy::counters(const Cell &cell, const Expr &depth) const {
  Expr last = add(side.loop.end, runsAlongDepth ? -1 : -width);
  return {{side.loop.counter, simplify(minimum(add(side.origin, cell.offset), last))},
          {frame.contraction.depth.counter, add(depth, cell.depth)}};
}

BuiltKernel buildKernel(const Band &axes, const schedule::Tiles &tiles,
                        const VariantContext &context) {
  return TileBuilder(axes, tiles, context).run();
}

} // namespace hmppc::lower
