#pragma once

#include "hmppc/Support/Target.h"

#include <cstdint>
#include <string>
#include <vector>

namespace hmppc::schedule {

/// What the planner takes the GPU to be. Plans rest on this table and not on the card at hand, so a
/// program rounds alike on every card that runs it.
struct Card {
  Target target = Target::Cuda;
  int64_t multiprocessors = 108;
  int64_t threadsPerMultiprocessor = 2048;
  int64_t sharedBytesPerBlock = int64_t{48} * 1024;
  int64_t sharedBytesPerMultiprocessor = int64_t{164} * 1024;
  int64_t blocksPerMultiprocessor = 32;
  int64_t warpThreads = 32;
  bool hasDoubleMatrixUnits = false;
  bool hasBackgroundCopies = true;
  bool hasGridBarriers = true;
  /// A warp's lanes can exchange values, and wait for each other, without the rest of their block.
  bool hasShuffles = true;
  /// A pointer may lead to any kind of memory, and outlast its kernel.
  bool hasFlatAddresses = true;

  int64_t threads() const { return multiprocessors * threadsPerMultiprocessor; }
  /// How many warps that go their own ways may share a block, of those that are `wanted`.
  int64_t warpsTogether(int64_t wanted) const { return hasShuffles ? wanted : 1; }
};

/// What all of the target's `architectures` (`sm_90`, `gfx90a`) offer. With none, any of its cards.
Card cardFor(Target target, const std::vector<std::string> &architectures);

} // namespace hmppc::schedule
