#pragma once

#include "Accesses.h"
#include "hmppc/IR/ParameterUse.h"

namespace hmppc::analysis {

/// Fills in the part of `table`, one of `uses`, that is of a row table. Its flat footprint then
/// only says whether it has one. `list` has the accesses of `body`, which is in closed form.
void describeTable(const ir::Block &body, const AccessList &list, const PointsTo &pointsTo,
                   const std::vector<ir::ParameterUse> &uses, ir::ParameterUse &table);

} // namespace hmppc::analysis
