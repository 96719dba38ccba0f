#pragma once

#include "Parallelism.h"

namespace hmppc::schedule {

/// Which loops of a band run in parallel, by their depths.
struct Mapping {
  /// From the outermost in; an axis of several loops is collapsed. Empty if the first loop is to
  /// run in order.
  std::vector<std::vector<size_t>> axes;
  /// The other loops, in their new order inside the axes.
  std::vector<size_t> inner;
  std::string reason;
  bool isOrderFree = false; ///< No directive has a say in that of the axes.
};

Mapping chooseMapping(BandParallelism &parallelism, const analysis::Context &context,
                      const Draft &draft);

/// An axis for each of the first parallel loops, in their order.
Mapping ofAllParallelLoops(BandParallelism &parallelism);

/// The threads of a block along each axis, from the outermost in. `request` may be null.
std::vector<int64_t> chooseBlockShape(const ir::Band &band, const Mapping &mapping,
                                      const ir::Request *request, const Draft &draft);

/// The same from a block's extents along X, Y and Z.
std::vector<int64_t> threadsAlongAxes(std::array<int64_t, 3> block, size_t axes);

/// Warns if the threads of a plain kernel jump through an array. `grid` is the band
/// of its axes.
void warnOfStrides(const ir::Band &grid, const analysis::Context &context, const Draft &draft);

/// The cap on a thread's registers; 0 without a request.
int64_t chooseRegisters(const ir::Request *request, const Draft &draft);

} // namespace hmppc::schedule
