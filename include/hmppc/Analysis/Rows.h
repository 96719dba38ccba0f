#pragma once

#include "hmppc/Analysis/Folds.h"

/// Sparse rows: the iterations of a loop that each fold a number of terms that only the data tells.
namespace hmppc::analysis {

/// Each of the two blocks is what a row runs on its way to the loop, less all that is not needed
/// for the purpose. They store nothing, so any thread may run them, any number of times.
struct SparseRow {
  ir::Stmt loop;
  FoldedBody folded;
  ir::Block toBounds; ///< Reads nothing that any row changes.
  ir::Block toTerms;  ///< Reads nothing that the row has changed before its loop.
};

/// Whether the length of `inner`, which stands within `rows`, is read from memory for each row.
bool isSparse(const ir::For &inner, const ir::For &rows);
/// Whether it also folds elements that it finds through subscripts in memory.
bool isSparseProduct(const ir::For &inner, const ir::For &rows);
bool holdsSparseRows(const ir::For &loop);

/// The loops of `body` that stand within no other, and under no more than `if`s.
ir::Block loopsOfRow(const ir::Block &body);

/// Or why the terms of `loop`, one of those, cannot be taken apart from the rest of `body`.
std::variant<SparseRow, std::string> findSparseRow(const ir::Block &body, const ir::Stmt &loop,
                                                   const PointsTo &pointsTo,
                                                   const FoldRules &rules);

ir::Block replacingLoop(const ir::Block &block, const ir::Stmt &loop, const ir::Block &instead);

} // namespace hmppc::analysis
