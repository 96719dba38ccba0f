#pragma once

#include "hmppc/Analysis/PointsTo.h"

namespace hmppc::transform {

/// Keeps an element in a scalar for the length of a loop that touches no other part of its array.
///
///     for k  c[i] += x[k];   =>   if (it runs) { c_acc = c[i]; for k  c_acc += x[k]; c[i] = c_acc;
///     }
ir::Block promoteAccumulators(const ir::Block &block, const analysis::PointsTo &pointsTo);

} // namespace hmppc::transform
