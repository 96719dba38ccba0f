#pragma once

#include "Summaries.h"
#include "Variants.h"

namespace hmppc::lower {

/// What the lanes of a warp do together, in a kernel whose threads lie along X.
class Warp {
public:
  /// Declares its lane and its number within the block in `kernel`.
  Warp(BuiltKernel &kernel, const schedule::Card &card, ir::LoopIds &ids);

  ir::Block forFirstLane(const ir::Block &block) const;
  ir::Expr fromLane(const ir::Expr &value, const ir::Expr &source) const;
  Tuple fromLane(const Summaries &summaries, const Tuple &own, const ir::Expr &source,
                 ir::Block &out) const;

  /// Leaves the sum of all lanes in `sum`, and gives each lane that of the lanes before it.
  ir::Expr scan(const ir::Expr &sum, ir::Block &out) const;
  /// The same over the threads of a full block.
  ir::Expr scanBlock(const ir::Expr &sum, ir::Block &out) const;

  /// Joins to each lane's summary, in order, those of the lanes after it and before `end`.
  ir::Block join(const Summaries &summaries, const Tuple &own, const ir::Expr &end = nullptr) const;
  /// Gives the first lane the summaries in `arrays` from `begin` to before `end`, joined in order.
  Tuple joinRange(const Summaries &summaries, const Tuple &arrays, const ir::Expr &begin,
                  const ir::Expr &end, ir::Block &out) const;

  /// Passes each warp's summary, from its first lane, to the lane of that number in every warp of a
  /// full block. Lanes beyond the last warp get an empty one.
  Tuple gather(const Summaries &summaries, const Tuple &own, ir::Block &out) const;

  int64_t threads;
  ir::Expr lane;
  ir::Expr inBlock;
  ir::Expr inGrid;

private:
  int64_t warpsInFullBlock() const { return schedule::fullBlockThreads / threads; }
  ir::Expr standsForWarp() const;
  ir::Stmt overLevels(llvm::function_ref<ir::Block(const ir::Expr &)> build) const;

  ir::LoopIds &ids;
};

/// A kernel with no body yet, and with at least so many warps.
BuiltKernel kernelOfWarps(const std::string &role, const ir::Expr &count,
                          const schedule::Card &card);

/// Unlike `declareAs`, always a variable.
ir::Expr declareMutable(const std::string &name, const ir::Expr &value, ir::Block &out);
ir::Stmt increase(const ir::Expr &place, const ir::Expr &amount);
/// A serial loop with a counter of the type of `end`.
ir::Stmt serially(const std::string &name, const ir::Expr &begin, const ir::Expr &end,
                  ir::LoopIds &ids, llvm::function_ref<ir::Block(const ir::Expr &)> build,
                  int64_t unrollHint = 1);

} // namespace hmppc::lower
