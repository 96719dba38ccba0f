#pragma once

#include "Accesses.h"
#include "hmppc/IR/ParameterUse.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::analysis {

/// Sets `premise`, `footprint`, `touched` and `filled` in each of `uses`, which has one entry for
/// each parameter. `list` has the accesses of `body`, which is in closed form. An element of
/// `filled` may yet be read before it is written.
void findFootprints(const ir::Block &body, const AccessList &list, const PointsTo &pointsTo,
                    std::vector<ir::ParameterUse> &uses);

/// The same for one pointer, whose accesses all name it. Spans may mention the `others`.
ir::ParameterUse footprintOf(const ir::Variable &pointer, const AccessList &list,
                             llvm::ArrayRef<ir::Variable> others);

/// The parameters, and the local pointers that only take turns at being one of them.
VariableSet unmovedPointers(const ir::Block &body, const VariableSet &parameters);

} // namespace hmppc::analysis
