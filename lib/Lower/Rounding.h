#pragma once

#include "hmppc/Schedule/Schedule.h"

namespace hmppc::lower {

/// Keeps the GPU from fusing the product in `x[i] - a * b` where that updates `x[i]` in memory.
/// Memory bounds such a statement, so fusing gains nothing; and the difference may cancel, which
/// would magnify the departure from the original.
ir::Block roundSubtractedProducts(const ir::Block &body, const schedule::Schedule &schedule);

/// Keeps every product from being fused, on any target; also those of short helpers. Two copies of
/// such code compute the same values, whatever else each does with them.
ir::Block roundAllProducts(const ir::Block &body);

} // namespace hmppc::lower
