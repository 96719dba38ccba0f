#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hmppc::schedule {

/// What the planner takes the GPU to be. Plans rest on this table and not on the card at hand, so a
/// program rounds alike on every card that runs it.
struct Card {
  int64_t multiprocessors = 108;
  int64_t threadsPerMultiprocessor = 2048;
  int64_t sharedBytesPerBlock = int64_t{48} * 1024;
  bool hasDoubleMatrixUnits = false;

  int64_t threads() const { return multiprocessors * threadsPerMultiprocessor; }
};

/// What all of these architectures (`sm_90`, `compute_80`) offer. With none, any supported card.
Card cardFor(const std::vector<std::string> &architectures);

} // namespace hmppc::schedule
