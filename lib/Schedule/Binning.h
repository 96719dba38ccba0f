#pragma once

#include "Folding.h"
#include "hmppc/Analysis/Bins.h"

/// Histograms and other indirect updates that are written as sequential loops.
namespace hmppc::schedule {

/// A loop whose chunks each update copies of the bins of their own, which are then merged in order.
struct CopiedBins {
  ir::Block before; ///< Declares what `fits` needs.
  ir::Expr fits;
  /// No loop inside could have copies either, so all run in one thread. Null if they never do.
  ir::Expr hasTooManyBins;
  ir::Block setup;
  ir::Block clearing;
  ir::Stmt chunks;                        ///< Parallel, but for the scalars that it folds.
  std::optional<FoldedNest> foldedChunks; ///< If it has such scalars.
  ir::Block merging;
};

/// Whether the loop holds `atomic` updates, none of which shows their order, and no directive
/// fixes its shape.
bool asksForBins(const ir::Stmt &loop, BandParallelism &parallelism, const Draft &draft);

/// For such a loop, or one that `isForFolding`. Or why not, if it has bins.
std::variant<FoldedNest, CopiedBins, std::optional<std::string>>
planBins(const ir::Stmt &loop, BandParallelism &parallelism, const analysis::Context &context,
         const ir::Function &codelet, bool isRepeated, Draft &draft);

/// How many of the bins there are at most, as a `long`; null if that is not known. None has a
/// negative number if `startsAtZero` holds.
struct BinCount {
  ir::Expr most;
  ir::Expr startsAtZero;
};

BinCount countBins(const analysis::Bins &bins, const ir::Function &codelet);

/// About how many innermost iterations the loop runs, as a `double`.
ir::Expr guessWork(const ir::Stmt &loop);

/// For a loop whose iterations are tied only by folds and by `all`, which `countBins` can count.
std::optional<CopiedBins> copyBins(const ir::Stmt &loop, const std::vector<analysis::Bins> &all,
                                   bool hasParallelLoop, const analysis::Context &context,
                                   const ir::Function &codelet, Draft &draft);

} // namespace hmppc::schedule
