#pragma once

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Clone.h"

namespace hmppc::transform {

/// One of the iterations that run side by side.
struct Copy {
  ir::Substitution values;
  ir::Expr isActive; ///< Null if always.
};

/// Whether `expr` has one value for all copies and all threads, and is safe to evaluate early.
bool isUniform(const ir::Expr &expr, const analysis::VariableSet &varying);

/// Runs `copies` of `body` together: loops with uniform bounds are shared, to a depth of `levels`,
/// and the statements between them are repeated for each copy in turn.
///
/// What stands between two `Barrier`s is the work of the whole block of threads. It is kept once,
/// outside every guard, and the loops around it are shared at any depth.
ir::Block jam(const ir::Block &body, const std::vector<Copy> &copies, unsigned levels,
              analysis::VariableSet varying, ir::LoopIds &ids);

/// Unrolls a loop that runs in order. `addressed` variables may change behind pointers.
ir::Block unroll(const ir::Stmt &loop, int64_t factor, const ir::UnrollOptions &options,
                 const analysis::VariableSet &addressed, ir::LoopIds &ids);

/// The `trips` iterations of a loop one after another, or jammed to a depth of `jamLevels`.
ir::Block unrollFully(const ir::Stmt &loop, int64_t trips, unsigned jamLevels,
                      const analysis::VariableSet &addressed, ir::LoopIds &ids);

/// Gives each loop within a tile a version for full tiles, whose trip count is a constant.
ir::Block separateFullTiles(const ir::Block &block, ir::LoopIds &ids);

} // namespace hmppc::transform
