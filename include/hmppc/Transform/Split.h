#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/IR/Clone.h"

/// Rewrites of a loop's range. They keep the order of its iterations, so they need no check.
namespace hmppc::transform {

/// Whether the loop counts up by 1, between bounds that may be evaluated anywhere.
bool hasPlainRange(const ir::For &loop);

/// Whether new bounds may be made of a variable that the loop does not assign.
bool mayBound(const ir::Variable &variable, const analysis::Context &context);

/// A loop of plain range, with only its iterations from `first` to just before `end`; either may be
/// null. Empty if none is left.
ir::Block narrow(const ir::Stmt &loop, const ir::Expr &first, const ir::Expr &end,
                 const analysis::Context &context);

/// A loop with one iteration set apart.
struct PivotParts {
  ir::Block before;
  ir::Block pivot;
  ir::Block after;
};

/// `loop` has a plain range, and does not change `pivot`.
///
///     for j S(j)   =>   for j < p  S(j);  if (p is in range) S(p);  for j > p  S(j)
PivotParts splitAt(const ir::Stmt &loop, const ir::Expr &pivot, const analysis::Context &context,
                   ir::LoopIds &ids);

/// `for k < n  if (k <= i) S`   =>   `for k < min(n, i + 1)  S`
ir::Block guardsToBounds(const ir::Block &block, const analysis::Context &context);

} // namespace hmppc::transform
