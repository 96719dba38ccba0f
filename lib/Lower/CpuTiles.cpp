#include "Common.h"
#include "CpuVariants.h"
#include "hmppc/Analysis/Contraction.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::Contraction;
using analysis::Operand;

namespace {

/// Copies each operand into panels, in the order in which a tile of registers reads it; then the
/// threads take tiles of results whose panels stay in a core's cache.
class CpuTileBuilder {
public:
  CpuTileBuilder(const Band &axes, const schedule::Tiles &plan, const VariantContext &context)
      : contraction(*analysis::findContraction(axes, plan.rows.axis, plan.columns.axis,
                                               context.schedule.mayReorderTerms)),
        rows{contraction.rows, plan.rows}, columns{contraction.columns, plan.columns},
        location(axes.front()->location), ids(context.ids) {}

  Block run() {
    Block out;
    depths =
        declareAs(contraction.depth.counter->name + "_count", tripCount(contraction.depth), out);
    for (Side *side : {&rows, &columns})
      side->panels = declareAs(side->loop.counter->name + "_panels",
                               divideRoundingUp(tripCount(side->loop), side->cut.registers), out);
    for (const Operand &operand : contraction.operands) {
      const Side &side = sideOf(operand);
      Variable panels =
          makeVariable(operand.standIn->name + "_panels",
                       pointerTo(arrayOf(operand.value->type, constant(side.cut.registers))));
      out.push_back(declareScratch(panels, multiply(side.panels, depths)));
      packed.push_back(reference(panels));
      out.push_back(pack(operand, packed.back()));
    }
    out.push_back(overTiles(out));
    return out;
  }

private:
  struct Side {
    const For &loop;
    schedule::TileSide cut;
    Expr panels;

    int64_t panelsPerTile() const { return cut.tile / cut.registers; }
    Expr counter(const Expr &panel, const Expr &number) const {
      return add(loop.begin, add(multiply(panel, cut.registers), number));
    }
    /// A panel's last places repeat the loop's last iteration.
    Expr heldCounter(const Expr &panel, const Expr &number) const {
      return convertExactly(heldWithin(loop, counter(panel, number)), loop.counter->type);
    }
  };

  const Side &sideOf(const Operand &operand) const { return operand.isOfRow ? rows : columns; }

  Stmt loopOver(const std::string &name, const Expr &count, LoopMode mode,
                llvm::function_ref<Block(const Expr &)> build) const {
    Variable counter = makeVariable(name, count->type);
    return makeStmt(loopOf(countTo(counter, count, build(reference(counter)), ids, mode)),
                    location);
  }

  Stmt pack(const Operand &operand, const Expr &panels) const {
    const Side &side = sideOf(operand);
    return loopOver("panel", side.panels, LoopMode::Threaded, [&](const Expr &panel) {
      return Block{loopOver("step", depths, LoopMode::Serial, [&](const Expr &step) {
        return Block{loopOver(
            "place", constant(side.cut.registers), LoopMode::Serial, [&](const Expr &place) {
              Substitution at{{side.loop.counter, side.heldCounter(panel, place)},
                              {contraction.depth.counter, counterAt(contraction.depth, step)}};
              return Block{assign(cell(panels, {add(multiply(panel, depths), step), place}),
                                  substitute(operand.value, at))};
            })};
      })};
    });
  }

  Stmt overPanels(const Side &side, const Expr &tile,
                  llvm::function_ref<Block(const Expr &)> build) const {
    Variable panel = makeVariable(side.loop.counter->name + "_panel", longType());
    Expr first = multiply(tile, side.panelsPerTile());
    return makeStmt(For{ids.next(), panel, first,
                        minimum(add(first, side.panelsPerTile()), side.panels), 1,
                        build(reference(panel))},
                    location);
  }

  Stmt overTiles(Block &out) const {
    Expr rowTiles = declareAs(rows.loop.counter->name + "_tiles",
                              divideRoundingUp(rows.panels, rows.panelsPerTile()), out);
    Expr count = multiply(rowTiles, divideRoundingUp(columns.panels, columns.panelsPerTile()));
    Stmt tiles = loopOver("tile", count, LoopMode::Threaded, [&](const Expr &tile) {
      return Block{overPanels(columns, divide(tile, rowTiles), [&](const Expr &columnPanel) {
        return Block{overPanels(rows, remainder(tile, rowTiles), [&](const Expr &rowPanel) {
          return guard(hasResults(rowPanel, columnPanel), registerTile(rowPanel, columnPanel));
        })};
      })};
    });
    // Dealt out one by one, the tiles of a triangle load the threads evenly.
    return changeLoop(tiles, [&](For &loop) { loop.isUneven = contraction.slack.has_value(); });
  }

  Expr hasResults(const Expr &rowPanel, const Expr &columnPanel) const {
    if (!contraction.slack)
      return constant(1);
    Substitution best;
    for (const auto &[side, panel] :
         {std::pair(&rows, rowPanel), std::pair(&columns, columnPanel)}) {
      bool rises = contraction.slack->coefficientOf(side->loop.counter)->constant() > 0;
      best[side->loop.counter] =
          side->heldCounter(panel, constant(rises ? side->cut.registers - 1 : 0));
    }
    return lessEqual(constant(0), substitute(contraction.slack->toExpr(longType()), best));
  }

  Block registerTile(const Expr &rowPanel, const Expr &columnPanel) const {
    Block block;
    Substitution results;
    for (const Variable &variable : contraction.carried) {
      Variable array = makeVariable(
          variable->name, arrayOf(variable->type, {rows.cut.registers, columns.cut.registers}));
      block.push_back(declare(array, makeExpr(array->type, Aggregate{})));
      results[variable] = reference(array);
    }
    auto overResults =
        [&](LoopMode outer, LoopMode inner,
            llvm::function_ref<Block(Substitution &, const Expr &, const Expr &)> build) {
          return loopOver("row", constant(rows.cut.registers), outer, [&](const Expr &row) {
            return Block{
                loopOver("column", constant(columns.cut.registers), inner, [&](const Expr &column) {
                  Substitution at{{rows.loop.counter, rows.heldCounter(rowPanel, row)},
                                  {columns.loop.counter, columns.heldCounter(columnPanel, column)}};
                  for (const auto &[variable, array] : results)
                    at[variable] = cell(array, {row, column});
                  return build(at, row, column);
                })};
          });
        };
    auto forEachResult = [&](const Block &part) {
      return overResults(
          LoopMode::Serial, LoopMode::Serial,
          [&](Substitution &at, const Expr &row, const Expr &column) {
            std::vector<Expr> exists{less(rows.counter(rowPanel, row), rows.loop.end),
                                     less(columns.counter(columnPanel, column), columns.loop.end)};
            if (contraction.slack)
              exists.push_back(
                  lessEqual(constant(0), substitute(contraction.slack->toExpr(longType()), at)));
            return guard(allOf(exists),
                         clone(assigningInstead(part, contraction.carried), at, ids));
          });
    };

    block.push_back(forEachResult(contraction.prologue));
    block.push_back(loopOver("step", depths, LoopMode::Serial, [&](const Expr &step) {
      return Block{
          overResults(LoopMode::Unrolled, LoopMode::Vector,
                      [&](Substitution &at, const Expr &row, const Expr &column) {
                        at[contraction.depth.counter] = counterAt(contraction.depth, step);
                        for (auto [operand, panels] : llvm::zip(contraction.operands, packed)) {
                          Expr start = multiply(operand.isOfRow ? rowPanel : columnPanel, depths);
                          at[operand.standIn] =
                              cell(panels, {add(start, step), operand.isOfRow ? row : column});
                        }
                        return clone(contraction.step, at, ids);
                      })};
    }));
    block.push_back(forEachResult(contraction.epilogue));
    return block;
  }

  Contraction contraction;
  Side rows;
  Side columns;
  Location location;
  LoopIds &ids;
  Expr depths;
  std::vector<Expr> packed; ///< For each operand.
};

} // namespace

Block lowerForCpu(const Band &axes, const schedule::Tiles &tiles, const VariantContext &context) {
  Block block = CpuTileBuilder(axes, tiles, context).run();
  for (auto [position, batch] : llvm::enumerate(axes))
    if (position != tiles.rows.axis && position != tiles.columns.axis)
      block = {withBody(batch, block)};
  return clone(block, {}, context.ids);
}

} // namespace hmppc::lower
