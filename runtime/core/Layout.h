#pragma once

#include <cstddef>
#include <vector>

namespace hmpprt {

/// The bytes that a transfer moves, which lie alike on both sides: runs of equal length, repeated
/// along any number of strides. No two runs overlap.
struct Layout {
  struct Repeat {
    std::size_t count;  ///< At least 2.
    std::size_t stride; ///< In bytes.
  };

  std::size_t runBytes = 0;
  /// Innermost first, with rising strides; none could be merged with its neighbour or the run.
  std::vector<Repeat> repeats;

  bool isContiguous() const { return repeats.empty(); }

  std::size_t movedBytes() const {
    std::size_t bytes = runBytes;
    for (const Repeat &repeat : repeats)
      bytes *= repeat.count;
    return bytes;
  }

  /// Where each sheet starts: the runs along the innermost repeat, which there must be.
  std::vector<std::size_t> sheetOffsets() const;

  /// From the first byte to just past the last.
  std::size_t spannedBytes() const {
    std::size_t bytes = runBytes;
    for (const Repeat &repeat : repeats)
      bytes += (repeat.count - 1) * repeat.stride;
    return bytes;
  }
};

/// Copies the runs, and nothing between them.
void copyRuns(void *to, const void *from, const Layout &layout);

/// The same where one side has the runs end to end.
void packRuns(void *packed, const void *spread, const Layout &layout);
void unpackRuns(void *spread, const void *packed, const Layout &layout);

/// A layout cut into boxes of much the same size, in the order of their addresses.
class Pieces {
public:
  struct Piece {
    std::size_t offset; ///< From the whole layout's first byte.
    Layout layout;
  };

  static constexpr std::size_t MaxRepeats = 8; ///< Of a piece.

  /// No piece moves more than `maxBytes`. The layout must outlive this.
  Pieces(const Layout &layout, std::size_t maxBytes);

  std::size_t size() const { return count; }
  std::size_t largestBytes() const { return innerBytes * sliceLength; }
  Piece operator[](std::size_t index) const;

private:
  /// Level 0 is the run, as a repeat of single bytes.
  Layout::Repeat level(std::size_t index) const;

  const Layout &whole;
  /// A piece has all of the levels below this one, a slice of it, and one step of those above.
  std::size_t cutLevel = 0;
  std::size_t innerBytes = 1;
  std::size_t sliceLength;
  std::size_t slices;
  std::size_t count;
};

} // namespace hmpprt
