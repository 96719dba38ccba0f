#include "CacheLayout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

/// Reads whose boxes touch or overlap share one.
std::vector<Box> groupBoxes(const std::vector<ArrayRead> &reads) {
  std::vector<Box> groups;
  for (const ArrayRead &read : reads) {
    if (!read.box)
      continue;
    auto near = llvm::find_if(groups, [&](const Box &group) {
      auto both = group.unite(*read.box);
      return both && both->volume() <= group.volume() + read.box->volume();
    });
    if (near == groups.end())
      groups.push_back(*read.box);
    else
      *near = *near->unite(*read.box);
  }
  return groups;
}

/// A warp that walks down a column meets one bank of memory unless rows have an odd length.
bool walksDownColumns(const std::vector<ArrayRead> &reads, const Box &box,
                      const Variable &warpCounter) {
  return llvm::any_of(reads, [&](const ArrayRead &read) {
    auto followsWarp = [&](const Polynomial &coordinate) {
      return coordinate.coefficientOf(warpCounter) != Polynomial(0);
    };
    return read.box && box.contains(*read.box) &&
           llvm::any_of(llvm::drop_end(read.coordinates), followsWarp);
  });
}

} // namespace

std::vector<CachedBox> layOutCache(const std::vector<ArrayRead> &reads,
                                   const Variable &warpCounter) {
  std::vector<CachedBox> layout;
  for (const Box &box : groupBoxes(reads)) {
    layout.push_back({box, box.extents});
    if (walksDownColumns(reads, box, warpCounter))
      layout.back().extents.back() |= 1;
  }
  return layout;
}

uint64_t sharedBytes(const Type &element, const std::vector<int64_t> &extents) {
  uint64_t bytes = *constantBytes(element);
  for (int64_t extent : extents)
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, extent);
  return std::min(bytes, uint64_t{1} << 32);
}

} // namespace hmppc::lower
