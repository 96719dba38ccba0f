#pragma once

#include "Draft.h"

namespace hmppc::schedule {

struct BalancedRows {
  ir::Stmt loop; ///< In the form that the shape reads.
  Rows shape;
};

/// For a loop whose iterations are tied by no more than folds, which follow `rules`. Nothing unless
/// the target is a GPU and each iteration is a sparse row.
std::optional<BalancedRows> chooseRows(const ir::Stmt &loop, const analysis::FoldRules &rules,
                                       const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
