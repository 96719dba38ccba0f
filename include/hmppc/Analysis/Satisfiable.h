#pragma once

#include "hmppc/IR/Expr.h"

namespace hmppc::analysis {

/// False only if it is proved that no values of the variables meet all `conditions`.
bool maySatisfy(const std::vector<ir::Expr> &conditions);

} // namespace hmppc::analysis
