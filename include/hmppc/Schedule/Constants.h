#pragma once

#include "hmppc/IR/ParameterUse.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

#include <map>

namespace hmppc::schedule {

/// Which arrays kernels read from constant memory.
struct ConstantPlan {
  std::map<ir::Variable, int64_t> bytes;
  /// C does not enforce a declared size, so each call tests those that the subscripts may pass.
  std::vector<ir::Expr> conditions;

  ir::Function appliedTo(ir::Function function) const;
};

/// Checks the `constantmemory` directives of an inlined function, and warns of those it refuses.
ConstantPlan planConstants(const ir::Function &function, const std::vector<ir::ParameterUse> &uses,
                           Target target, Diagnostics &diagnostics);

} // namespace hmppc::schedule
