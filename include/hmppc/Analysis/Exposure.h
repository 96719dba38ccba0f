#pragma once

#include "hmppc/Analysis/PointsTo.h"

namespace hmppc::analysis {

/// Those `scalars` whose value at the top of `block` may be read, in it or, for those that are
/// `liveAtExit`, after it. It sees that `if (c) t = 1; ...; if (c) use(t);` reads no such value.
VariableSet exposedScalars(const ir::Block &block, const std::vector<ir::Variable> &scalars,
                           const VariableSet &liveAtExit, const VariableSet &addressed,
                           const PointsTo &pointsTo);

} // namespace hmppc::analysis
