#pragma once

#include "hmppc/Analysis/Context.h"

/// Local arrays that are too large for a GPU's thread to keep, or whose size is not a constant.
namespace hmppc::analysis {

/// No instance of the variable is larger: its `bytes` if it has them, or else its size. A `long`.
ir::Expr mostBytesOf(const ir::Declare &declaration);

/// The first such array that `loop` declares whose `mostBytesOf` is not known before it, or null.
ir::Variable findUnboundedArray(const ir::Stmt &loop);

/// Whether a directive claims that the iterations are independent, or only scalars and `array` can
/// be what ties them together.
bool mayBeParallel(const ir::Stmt &loop, const ir::Variable &array, const Context &context);

} // namespace hmppc::analysis
