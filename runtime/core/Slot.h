#pragma once

#include "core/Clauses.h"
#include "core/Contents.h"

namespace hmpprt {

/// Where a buffer's life ended.
struct Ending {
  Position position;
  const char *directive; ///< "free" or "release".
};

/// One buffer of a group, and what directives have said of it. Mapped arguments share a slot, and
/// so do a resident and its uses.
struct Slot {
  /// All that `free` and `release` forget.
  struct State {
    bool exists = false;
    std::optional<std::byte *> latestAddress; ///< Of an `addr`, a load or a callsite.
    Size allocatedBytes;                      ///< Stated by `allocate`: the buffer does not grow.
    Size statedBytes;                         ///< By `allocate` or `advancedload`.
    Size latestBytes;                         ///< What a `delegatedstore` moves.
    /// What the latest call wrote, if only its footprint gave a size.
    std::optional<Span> latestFootprint;
    hmpprt_shape shape = {};
    hmpprt_shape table = {}; ///< Of a row table with a stated size: how its buffer is laid out.
    std::byte *checkedTable = nullptr; ///< The last one whose rows were found to lie apart.
    bool hasSharedRows = false;        ///< A call has written a table whose rows do not.
    bool isTemporary = false;          ///< A call has passed an expression of Fortran for it.
    std::byte *loadedAddress = nullptr;
    std::size_t loadedBytes = 0;
    /// A scalar travels with the launch, so its value is kept here. It is in the buffer too, or
    /// only there, once a codelet has taken it by address.
    std::vector<std::byte> scalar;
    bool isScalarInBuffer = false;
    /// The largest size of the array at `sizedAddress` since it was last uploaded whole.
    std::size_t largestBytes = 0;
    std::byte *sizedAddress = nullptr;

    void noteSize(std::byte *host, std::size_t bytes, bool isWhole) {
      largestBytes = isWhole || host != sizedAddress ? bytes : std::max(largestBytes, bytes);
      sizedAddress = host;
    }
  };

  /// How far the results reach that the latest array has yet to get. What it got already may be of
  /// a larger array that had its address before.
  std::size_t resultBytes() const {
    Span results = contents.unstored().bounds() & firstBytes(state.largestBytes);
    return results.empty() ? 0 : results.end;
  }

  /// A buffer cannot stand for the host's memory from one call to the next, so it moves at each,
  /// whatever the directives say.
  bool followsHost() const { return isExchanged || state.hasSharedRows || state.isTemporary; }

  std::shared_ptr<Buffer> end(Ending how) {
    if (state.exists) {
      ending = how;
      wasUploadDiscarded = contents.wasUploaded() || !state.scalar.empty();
    }
    state = {};
    return contents.drop();
  }

  State state;
  Contents contents;
  std::optional<Ending> ending;
  bool wasUploadDiscarded = false;
  bool isExchanged = false; ///< A body changes the pointer member that it stands for.
};

} // namespace hmpprt
