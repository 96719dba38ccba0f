#pragma once

#include "hmppc/Analysis/PointsTo.h"

namespace hmppc::analysis {

/// A scalar that moves one way through an array, so that each iteration has the elements between
/// its values before and after to itself: `out[k++] = x`.
struct Cursor {
  ir::Variable position;
  ir::Variable object;
  /// Over `position`: the subscript at which the elements it has passed end, or for one that
  /// descends, begin.
  ir::Expr edge;
  bool ascends = true;
};

/// The cursors of those arrays that `body` writes, and reaches by cursors alone. `varying` has
/// the counters of the loops that repeat it. Two cursors of one array may yet meet.
std::vector<Cursor> findCursors(const ir::Block &body, const VariableSet &varying,
                                const PointsTo &pointsTo);

} // namespace hmppc::analysis
