#include "Common.h"
#include "Tiles.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::Operand;
using analysis::OperandLoad;

namespace {

/// Keeps rows aligned, and spreads a copy that is turned on its way in over the banks.
constexpr int64_t padding = 4;

/// An operand's way: from memory to registers, to one of two tiles in shared memory, to one of two
/// fragments in registers. Each leg runs one step ahead of its reader.
class Feed {
public:
  Feed(const TileFrame &frame, const Operand &operand, Block &declarations, Block &out)
      : operand(operand), frame(frame), side(frame.sideOf(operand)),
        copy(frame, operand, runWidth(), out) {
    const std::string &name = operand.standIn->name;
    const Type &type = operand.value->type;
    tile = declareShared(name + "_tile", arrayOf(type, {2, frame.plan.depth, side.tile + padding}),
                         declarations);
    for (const OperandLoad &load : operand.loads)
      fetched.push_back(declareAligned(analysis::elementAt(load.place)->array->name + "_next",
                                       arrayOf(load.place->type, {copy.runs, copy.width}), out));
    fragment = declareAligned(name + "_fragment", arrayOf(type, {2, side.registers}), out);
  }

  Stmt fetch(const Expr &depth) const {
    return copy.forEachRun([&](const TileCopy::Cell &start, const Expr &run) {
      Block block;
      Substitution at = copy.counters(start, depth);
      for (auto [load, registers] : llvm::zip(operand.loads, fetched)) {
        if (isVector(load) && load.width == copy.width) {
          block.push_back(copyVector(cell(registers, {run, constant(0)}),
                                     substitute(load.place, at), copy.width));
          continue;
        }
        block.push_back(repeat("element", copy.width, frame.ids, [&](const Expr &element) {
          return Block{
              assign(cell(registers, {run, element}), substitute(load.place, along(at, element)))};
        }));
      }
      return block;
    });
  }

  /// Works out the operand from what was fetched for `depth`.
  Stmt stage(const Expr &stage, const Expr &depth) const {
    return copy.forEachRun([&](const TileCopy::Cell &start, const Expr &run) {
      auto valueOf = [&](const Expr &element) {
        Expr value = rewrite(operand.value, [&](const Expr &part) {
          for (auto [load, registers] : llvm::zip(operand.loads, fetched))
            if (sameExpr(part, load.place))
              return cell(registers, {run, element});
          return part;
        });
        return substitute(value, along(copy.counters(start, depth), element));
      };
      return Block{repeat("element", copy.width, frame.ids, [&](const Expr &element) {
        TileCopy::Cell own = copy.along(start, element);
        return Block{assign(cell(tile, {stage, own.depth, own.offset}), valueOf(element))};
      })};
    });
  }

  Stmt readFragment(const Expr &stage, const Expr &step) const {
    return repeat("group", side.registers / side.group, frame.ids, [&](const Expr &group) {
      return Block{copyVector(cell(fragment, {remainder(step, 2), multiply(group, side.group)}),
                              cell(tile, {stage, step, side.groupOffset(group)}), side.group)};
    });
  }

  Expr valueAt(const Expr &step, const Expr &number) const {
    return cell(fragment, {remainder(step, 2), number});
  }

  const Operand &operand;

private:
  bool isVector(const OperandLoad &load) const {
    return frame.plan.usesVectors && load.width > 1 &&
           load.runsAlongDepth == operand.loads.front().runsAlongDepth;
  }

  /// Runs along the depth are as long without vectors, so that a thread keeps to few rows.
  int64_t runWidth() const {
    if (operand.loads.empty())
      return 1;
    const OperandLoad &load = operand.loads.front();
    return isVector(load) ? load.width : load.runsAlongDepth ? side.group : 1;
  }

  Substitution along(Substitution at, const Expr &distance) const {
    Expr &moving = at[copy.runsAlongDepth ? frame.contraction.depth.counter : side.loop.counter];
    moving = add(moving, distance);
    return at;
  }

  const TileFrame &frame;
  const Side &side;
  TileCopy copy;
  Expr tile;
  std::vector<Expr> fetched;
  Expr fragment;
};

Stmt stepOfEachResult(const TileFrame &frame, const std::vector<Feed> &feeds, const Expr &depth,
                      const Expr &step) {
  return repeat("row", frame.rows.registers, frame.ids, [&](const Expr &row) {
    return Block{repeat("column", frame.columns.registers, frame.ids, [&](const Expr &column) {
      Substitution at = frame.resultAt(row, column);
      at[frame.contraction.depth.counter] = add(depth, step);
      at[frame.rows.loop.counter] = heldWithin(frame.rows.loop, frame.rows.counter(row));
      at[frame.columns.loop.counter] =
          heldWithin(frame.columns.loop, frame.columns.counter(column));
      for (const Feed &feed : feeds)
        at[feed.operand.standIn] = feed.valueAt(step, feed.operand.isOfRow ? row : column);
      return clone(frame.contraction.step, at, frame.ids);
    })};
  });
}

} // namespace

Block runInRegisters(const TileFrame &frame, Block &declarations) {
  Block block;
  std::vector<Feed> feeds;
  for (const Operand &operand : frame.contraction.operands)
    feeds.emplace_back(frame, operand, declarations, block);
  auto each = [&](Block &out, auto leg) {
    for (const Feed &feed : feeds)
      out.push_back(leg(feed));
  };
  Variable stageVariable = makeVariable("stage", intType());
  Expr stage = reference(stageVariable);
  block.push_back(declare(stageVariable, constant(0)));
  each(block, [&](const Feed &feed) { return feed.fetch(frame.begin); });
  each(block, [&](const Feed &feed) { return feed.stage(constant(0), frame.begin); });
  block.push_back(makeStmt(Barrier{}));
  each(block, [&](const Feed &feed) { return feed.readFragment(constant(0), constant(0)); });

  const Variable &original = frame.contraction.depth.counter;
  Variable counter = makeVariable(original->name + "_tile", original->type);
  int64_t depth = frame.plan.depth;
  Block body;
  // The last round fetches its own copy again, which is cheaper than a branch.
  Expr next = declareAs(original->name + "_next",
                        minimum(add(reference(counter), depth), add(frame.end, -depth)), body);
  each(body, [&](const Feed &feed) { return feed.fetch(next); });
  body.push_back(repeat("step", depth, frame.ids, [&](const Expr &step) {
    Block turn{assign(stage, binary(BinaryOp::BitXor, stage, constant(1)))};
    each(turn, [&](const Feed &feed) { return feed.stage(stage, next); });
    turn.push_back(makeStmt(Barrier{}));
    Block steps = guard(equal(step, constant(depth - 1)), turn);
    each(steps, [&](const Feed &feed) {
      return feed.readFragment(stage, remainder(add(step, 1), depth));
    });
    steps.push_back(stepOfEachResult(frame, feeds, reference(counter), step));
    return steps;
  }));
  block.push_back(makeStmt(For{.id = frame.ids.next(),
                               .counter = counter,
                               .begin = frame.begin,
                               .end = frame.end,
                               .step = depth,
                               .body = body,
                               .unrollHint = 1}));
  return block;
}

} // namespace hmppc::lower
