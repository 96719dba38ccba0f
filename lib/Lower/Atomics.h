#pragma once

#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/Schedule/Schedule.h"

namespace hmppc::lower {

/// Turns the atomic assignments in the `body` of a nest into primitives. Those to what the body
/// declares, or the nest reduces, are a thread's own affair and become plain.
ir::Block lowerAtomics(const ir::Block &body, const schedule::NestPlan &plan,
                       const analysis::PointsTo &pointsTo, Target target);

} // namespace hmppc::lower
