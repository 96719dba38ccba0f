#include "core/Layout.h"

#include <algorithm>
#include <cstring>

namespace hmpprt {
namespace {

std::size_t divideUp(std::size_t total, std::size_t part) {
  return (total + part - 1) / part;
}

/// One row of runs, with a stride for each side.
struct Row {
  char *to;
  const char *from;
  std::size_t count;
  std::size_t toStride;
  std::size_t fromStride;

  /// With a constant length, `memcpy` becomes a single move.
  template <class Length> void copy(Length runBytes) {
    for (std::size_t run = 0; run < count; ++run)
      std::memcpy(to + run * toStride, from + run * fromStride, runBytes);
  }
};

template <std::size_t... Usual> void copyRow(Row row, std::size_t runBytes) {
  bool isUsual =
      ((runBytes == Usual && (row.copy(std::integral_constant<std::size_t, Usual>()), true)) ||
       ...);
  if (!isUsual)
    row.copy(runBytes);
}

enum class Packed { Neither, To, From };

/// Copies the box of the innermost `rank` repeats, which moves `bytes`.
void copyBox(char *to, const char *from, const Layout &layout, std::size_t rank, std::size_t bytes,
             Packed packed) {
  if (rank == 0) {
    std::memcpy(to, from, bytes);
    return;
  }
  auto [count, stride] = layout.repeats[rank - 1];
  std::size_t innerBytes = bytes / count;
  std::size_t toStride = packed == Packed::To ? innerBytes : stride;
  std::size_t fromStride = packed == Packed::From ? innerBytes : stride;
  if (rank == 1) {
    copyRow<1, 2, 4, 8, 16, 32>({to, from, count, toStride, fromStride}, innerBytes);
    return;
  }
  for (std::size_t step = 0; step < count; ++step)
    copyBox(to + step * toStride, from + step * fromStride, layout, rank - 1, innerBytes, packed);
}

void copyAll(void *to, const void *from, const Layout &layout, Packed packed) {
  copyBox(static_cast<char *>(to), static_cast<const char *>(from), layout, layout.repeats.size(),
          layout.movedBytes(), packed);
}

} // namespace

std::vector<std::size_t> Layout::sheetOffsets() const {
  std::vector<std::size_t> offsets = {0};
  for (std::size_t level = 1; level < repeats.size(); ++level) {
    const std::size_t inner = offsets.size();
    for (std::size_t sheet = inner; sheet < inner * repeats[level].count; ++sheet)
      offsets.push_back(offsets[sheet - inner] + repeats[level].stride);
  }
  return offsets;
}

void copyRuns(void *to, const void *from, const Layout &layout) {
  copyAll(to, from, layout, Packed::Neither);
}

void packRuns(void *packed, const void *spread, const Layout &layout) {
  copyAll(packed, spread, layout, Packed::To);
}

void unpackRuns(void *spread, const void *packed, const Layout &layout) {
  copyAll(spread, packed, layout, Packed::From);
}

Pieces::Pieces(const Layout &layout, std::size_t maxBytes) : whole(layout) {
  std::size_t lastLevel = std::min(whole.repeats.size(), MaxRepeats);
  while (cutLevel < lastLevel && innerBytes * level(cutLevel).count <= maxBytes)
    innerBytes *= level(cutLevel++).count;
  std::size_t length = level(cutLevel).count;
  sliceLength = divideUp(length, divideUp(length, maxBytes / innerBytes));
  // Cuts within a run fall on cache lines where they can.
  if (cutLevel == 0)
    sliceLength = std::min({divideUp(sliceLength, 256) * 256, maxBytes, length});
  slices = divideUp(length, sliceLength);
  count = slices;
  for (std::size_t outer = cutLevel + 1; outer <= whole.repeats.size(); ++outer)
    count *= level(outer).count;
}

Layout::Repeat Pieces::level(std::size_t index) const {
  return index == 0 ? Layout::Repeat{whole.runBytes, 1} : whole.repeats[index - 1];
}

Pieces::Piece Pieces::operator[](std::size_t index) const {
  Layout::Repeat cut = level(cutLevel);
  std::size_t first = index % slices * sliceLength;
  std::size_t length = std::min(sliceLength, cut.count - first);

  Piece piece = {first * cut.stride, {cutLevel == 0 ? length : whole.runBytes}};
  for (std::size_t inner = 1; inner < cutLevel; ++inner)
    piece.layout.repeats.push_back(level(inner));
  if (cutLevel > 0 && length > 1)
    piece.layout.repeats.push_back({length, cut.stride});

  index /= slices;
  for (std::size_t outer = cutLevel + 1; outer <= whole.repeats.size(); ++outer) {
    piece.offset += index % level(outer).count * level(outer).stride;
    index /= level(outer).count;
  }
  return piece;
}

} // namespace hmpprt
