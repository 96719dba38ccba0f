#pragma once

#include "hmppc/Report/Report.h"

namespace hmppc::report {

constexpr int64_t sectorBytes = 32;
constexpr int64_t assumedSize = 4096;

/// What one warp's access to the card's memory costs.
struct WarpAccess {
  std::string array;
  std::string text;
  Location location;
  bool isStore = false;
  int64_t laneBytes = 0;
  int64_t sectors = 0;     ///< 0 if the address depends on data.
  int64_t wantedBytes = 0; ///< Without repeats.
  int64_t count = 1;       ///< Of the kernel's accesses that are alike in all this but their text.
  /// A coalesced load has already fetched most of its sectors, as for a vector's halo.
  bool isCached = false;

  bool isCoalesced() const;
};

/// For the first warp of an inner block, in its first iteration, with all sizes as assumed.
std::vector<WarpAccess> warpAccessesOf(const Kernel &kernel);

} // namespace hmppc::report
