#pragma once

#include "Footprint.h"

namespace hmppc::lower {

/// A box that `cache` copies, and the extents of the shared array that holds it.
struct CachedBox {
  Box box;
  std::vector<int64_t> extents;
};

/// The boxes that hold `reads`. A warp's threads differ in `warpCounter`.
std::vector<CachedBox> layOutCache(const std::vector<ArrayRead> &reads,
                                   const ir::Variable &warpCounter);

/// At most 2^32, which no block has.
uint64_t sharedBytes(const ir::Type &element, const std::vector<int64_t> &extents);

} // namespace hmppc::lower
