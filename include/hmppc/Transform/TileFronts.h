#pragma once

#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Loops.h"

namespace hmppc::transform {

/// As `skew` for a band of two loops, but a wave is made of tiles: a few rows, cut along the
/// fronts. The result is a serial loop around a loop over independent tiles. There is no check.
///
///     for wave  for tile { for front  for i { j = front - weight * i; if (j is in range) S } }
std::optional<ir::Stmt> tileFronts(const ir::Stmt &loop, int64_t weight, ir::LoopIds &ids);

} // namespace hmppc::transform
