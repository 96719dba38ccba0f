#pragma once

#include "Variants.h"
#include "hmppc/Analysis/Contraction.h"

namespace hmppc::lower {

/// Which rows, or which columns, of a block's tile a thread holds: groups of neighbours, with the
/// groups of the warp's other threads between them.
struct Side {
  const ir::For &loop;
  int64_t tile;
  int64_t registers;
  int64_t group;
  int64_t lanes;   ///< The threads of a warp that differ along this side.
  ir::Expr origin; ///< The counter at the start of the tile.
  ir::Expr first;  ///< The thread's first, counted from there.

  int64_t warps() const { return tile / (registers * lanes); }
  /// Within the tile, of the thread's group of this number.
  ir::Expr groupOffset(const ir::Expr &number) const;
  /// The counter of the thread's result of this number. It may be past the loop's end.
  ir::Expr counter(const ir::Expr &number) const;
};

/// What the ways of running a contraction's serial loop are given.
struct TileFrame {
  const analysis::Contraction &contraction;
  const schedule::Tiles &plan;
  Side rows;
  Side columns;
  ir::Expr thread;
  ir::Expr lane;
  int64_t threads;
  ir::Expr begin; ///< Of the depths to run, which fill one copy or more.
  ir::Expr end;
  std::map<ir::Variable, ir::Expr> results; ///< An array for each carried variable.
  ir::LoopIds &ids;

  const Side &sideOf(const analysis::Operand &operand) const {
    return operand.isOfRow ? rows : columns;
  }
  /// The carried variables of one result.
  ir::Substitution resultAt(const ir::Expr &row, const ir::Expr &column) const;
};

/// How the threads of a block deal out the copying of an operand's tile, so that neighbouring
/// threads read neighbouring elements.
class TileCopy {
public:
  /// Each thread copies runs of `width`. Declares what it needs in `out`.
  TileCopy(const TileFrame &frame, const analysis::Operand &operand, int64_t width, ir::Block &out);

  struct Cell {
    ir::Expr offset; ///< Along the operand's side of the tile.
    ir::Expr depth;  ///< Within the copy.
  };

  /// Visits the first cell of each of the thread's runs, with the run's number.
  ir::Stmt forEachRun(llvm::function_ref<ir::Block(const Cell &, const ir::Expr &)> visit) const;
  /// The cell so many further along a run.
  Cell along(const Cell &cell, const ir::Expr &distance) const;
  /// The counters for a run of the copy that starts at `depth`. Beyond the loop's end they are
  /// those of a run that exists, so no load needs a guard.
  ir::Substitution counters(const Cell &cell, const ir::Expr &depth) const;

  const bool runsAlongDepth;
  const int64_t width;
  const int64_t runs; ///< For each thread.

private:
  const TileFrame &frame;
  const Side &side;
  int64_t runsPerLine;
  ir::Expr line;
  ir::Expr start;
};

/// Each declares its shared memory in `declarations`, and gives the serial loop.
ir::Block runInRegisters(const TileFrame &frame, ir::Block &declarations);
ir::Block runOnMatrixUnits(const TileFrame &frame, ir::Block &declarations);

} // namespace hmppc::lower
