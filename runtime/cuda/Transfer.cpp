#include "cuda/Transfer.h"

#include "core/Settings.h"
#include "cuda/Crew.h"
#include "cuda/Packing.h"
#include "cuda/PageLocks.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace hmpprt::cuda {
namespace {

/// Up to here, staging is quicker than asking whether the memory is locked.
constexpr std::size_t SmallBytes = 16 << 10;
/// Less than this is not worth two calls to the driver.
constexpr std::size_t MinPieceBytes = 256 << 10;
constexpr std::size_t CacheLineBytes = 64;

/// Whether a copy engine can take the section in one go, and beats the packing kernel. It pays for
/// each row, and more for each slice.
bool suitsCopyEngine(const Layout &layout) {
  constexpr std::size_t MaxPitch = 2147483647;
  constexpr std::size_t WideRowBytes = 256;
  constexpr std::size_t FewRows = 1024;
  constexpr std::size_t LargeSliceBytes = 64 << 10;

  const auto &repeats = layout.repeats;
  if (repeats.size() > 2 || repeats[0].stride > MaxPitch)
    return false;
  if (repeats.size() == 1)
    return layout.runBytes >= WideRowBytes || repeats[0].count <= FewRows;
  return layout.runBytes >= WideRowBytes && layout.runBytes * repeats[0].count >= LargeSliceBytes &&
         repeats[1].stride % repeats[0].stride == 0;
}

/// One direction of one stream.
struct Link {
  enum class Host { Spread, Packed };

  Card &card;
  Stream stream;
  Direction direction;

  /// Queues one copy. False if the driver would not take it, or would be slow.
  bool tryCopy(char *host, Pointer device, const Layout &layout, Host form) const {
    if (!layout.isContiguous())
      return suitsCopyEngine(layout) && tryPitchedCopy(host, device, layout, form);
    if (direction == Direction::Upload)
      return driver().cuMemcpyHtoDAsync.unless(ErrorInvalidValue, device, host, layout.runBytes,
                                               stream);
    return driver().cuMemcpyDtoHAsync.unless(ErrorInvalidValue, host, device, layout.runBytes,
                                             stream);
  }

  bool tryPitchedCopy(const char *host, Pointer device, const Layout &layout, Host form) const {
    Layout::Repeat rows = layout.repeats[0];
    Layout::Repeat slices =
        layout.repeats.size() > 1 ? layout.repeats[1] : Layout::Repeat{1, rows.count * rows.stride};
    Copy3D::Side onCard = {.type = MemoryType::Device,
                           .device = device,
                           .pitch = rows.stride,
                           .height = slices.stride / rows.stride};
    Copy3D::Side onHost = {.type = MemoryType::Host,
                           .host = host,
                           .pitch = form == Host::Packed ? layout.runBytes : onCard.pitch,
                           .height = form == Host::Packed ? rows.count : onCard.height};
    Copy3D copy = {onHost, onCard, layout.runBytes, rows.count, slices.count};
    if (direction == Direction::Download)
      std::swap(copy.from, copy.to);
    return driver().cuMemcpy3DAsync.unless(ErrorInvalidValue, &copy, stream);
  }

  void copy(char *host, Pointer device, std::size_t bytes) const {
    if (direction == Direction::Upload)
      driver().cuMemcpyHtoDAsync(device, host, bytes, stream);
    else
      driver().cuMemcpyDtoHAsync(host, device, bytes, stream);
  }

  /// What the steps queue may not outlive the memory that it uses.
  template <class Steps> void drainOnFailure(Steps steps) const {
    try {
      steps();
    } catch (...) {
      driver().cuStreamSynchronize.quietly(stream);
      throw;
    }
  }
};

/// A transfer through stages. Each thread takes piece after piece, and queues its own copies on the
/// one stream, so that no thread ever waits for another.
class StagedTransfer {
public:
  StagedTransfer(const Link &link, char *host, Pointer device, const Layout &layout)
      : link(link), host(host), device(device), pieces(layout, pieceBytes(layout)) {}

  void run() {
    std::size_t threads = pieces.size() < 4 ? 1 : std::min(copyThreads(), pieces.size() / 2);
    runWithHelpers(threads - 1, [this] { work(); });
  }

private:
  using Piece = Pieces::Piece;

  /// What one thread holds.
  struct Lane {
    Card::BorrowedStage stage;
    Memory packed; ///< On the card, if the kernel is needed.
  };

  /// Every thread gets several pieces, so that its work overlaps the card's. A short run costs the
  /// host a whole cache line.
  static std::size_t pieceBytes(const Layout &layout) {
    std::size_t bytes = layout.movedBytes();
    std::size_t cost = bytes / layout.runBytes * std::max(layout.runBytes, CacheLineBytes);
    std::size_t count =
        cost < 2 * MinPieceBytes ? 1 : std::min(cost / MinPieceBytes, 4 * copyThreads());
    return std::min((bytes + count - 1) / count, settings().copyChunkBytes);
  }

  std::optional<Piece> takePiece() {
    std::size_t index = next++;
    if (index >= pieces.size())
      return std::nullopt;
    return pieces[index];
  }

  void work() {
    if (next >= pieces.size())
      return;
    InContext inside(link.card.context);
    Lane lane = {link.card.borrowStage(), nullptr};
    link.drainOnFailure([&] {
      try {
        link.direction == Direction::Upload ? upload(lane) : download(lane);
      } catch (...) {
        next = pieces.size();
        throw;
      }
    });
  }

  void upload(Lane &lane) {
    const Stage &stage = *lane.stage;
    for (std::size_t turn = 0; std::optional<Piece> piece = takePiece(); ++turn) {
      if (turn >= 2)
        driver().cuEventSynchronize(stage.events[turn % 2]);
      packRuns(stage.buffers[turn % 2], host + piece->offset, piece->layout);
      queueCopy(lane, stage.buffers[turn % 2], *piece);
      if (pieces.size() > 2)
        driver().cuEventRecord(stage.events[turn % 2], link.stream);
    }
    driver().cuStreamSynchronize(link.stream);
  }

  void download(Lane &lane) {
    const Stage &stage = *lane.stage;
    auto request = [&](std::size_t turn) {
      std::optional<Piece> piece = takePiece();
      if (piece)
        queueCopy(lane, stage.buffers[turn % 2], *piece);
      if (piece && pieces.size() > 1)
        driver().cuEventRecord(stage.events[turn % 2], link.stream);
      return piece;
    };
    std::optional<Piece> piece = request(0);
    for (std::size_t turn = 0; piece; ++turn) {
      std::optional<Piece> following = request(turn + 1);
      if (pieces.size() > 1)
        driver().cuEventSynchronize(stage.events[turn % 2]);
      else
        driver().cuStreamSynchronize(link.stream);
      unpackRuns(host + piece->offset, stage.buffers[turn % 2], piece->layout);
      piece = std::move(following);
    }
  }

  /// Between a buffer, where the runs lie end to end, and the piece's place on the card.
  void queueCopy(Lane &lane, char *buffer, const Piece &piece) {
    Pointer spread = device + piece.offset;
    std::size_t bytes = piece.layout.movedBytes();
    if (piece.layout.isContiguous()) {
      link.copy(buffer, spread, bytes);
      return;
    }
    if (link.tryCopy(buffer, spread, piece.layout, Link::Host::Packed))
      return;
    if (!lane.packed)
      lane.packed = link.card.pool.allocate(pieces.largestBytes(), "a packed section");
    Pointer packed = pointerTo(lane.packed.get());
    if (link.direction == Direction::Download)
      queuePacking(link.card, link.stream, Packing::Pack, packed, spread, piece.layout);
    link.copy(buffer, packed, bytes);
    if (link.direction == Direction::Upload)
      queuePacking(link.card, link.stream, Packing::Unpack, packed, spread, piece.layout);
  }

  const Link &link;
  char *host;
  Pointer device;
  const Pieces pieces;
  std::atomic<std::size_t> next = 0;
};

struct Gap {
  std::size_t offset;
  std::size_t bytes;
};

/// Queues the locked parts of a run, and gives what lies between them.
std::vector<Gap> queueLockedParts(const Link &link, char *host, Pointer device, std::size_t bytes,
                                  const std::vector<HostRange> &locked) {
  std::size_t done = 0;
  std::vector<Gap> gaps;
  for (HostRange part : locked) {
    std::size_t offset = part.begin - pointerTo(host);
    if (!link.tryCopy(host + offset, device + offset, {part.end - part.begin}, Link::Host::Spread))
      continue;
    if (done < offset)
      gaps.push_back({done, offset - done});
    done = part.end - pointerTo(host);
  }
  if (done < bytes)
    gaps.push_back({done, bytes - done});
  return gaps;
}

/// One or two short gaps, such as the ends of an array that shares its pages. They join the queued
/// copy of its middle: with a wait of its own, each could fall behind another queue's large copy.
void transferEnds(const Link &link, char *host, Pointer device, const std::vector<Gap> &ends) {
  Card::BorrowedStage stage = link.card.borrowStage();
  link.drainOnFailure([&] {
    for (std::size_t end = 0; end < ends.size(); ++end) {
      if (link.direction == Direction::Upload)
        std::memcpy(stage->buffers[end], host + ends[end].offset, ends[end].bytes);
      link.copy(stage->buffers[end], device + ends[end].offset, ends[end].bytes);
    }
    driver().cuStreamSynchronize(link.stream);
  });
  if (link.direction == Direction::Download)
    for (std::size_t end = 0; end < ends.size(); ++end)
      std::memcpy(host + ends[end].offset, stage->buffers[end], ends[end].bytes);
}

void transferRun(const Link &link, char *host, Pointer device, std::size_t bytes,
                 const std::vector<HostRange> &locked) {
  std::vector<Gap> gaps = queueLockedParts(link, host, device, bytes, locked);
  auto isShort = [](Gap gap) {
    return gap.bytes <= std::min(MinPieceBytes, settings().copyChunkBytes);
  };
  if (gaps.empty())
    driver().cuStreamSynchronize(link.stream);
  else if (gaps.size() <= 2 && std::ranges::all_of(gaps, isShort))
    transferEnds(link, host, device, gaps);
  else // Each of these ends after all that was queued before it.
    for (Gap gap : gaps)
      StagedTransfer(link, host + gap.offset, device + gap.offset, {gap.bytes}).run();
}

void transferSection(const Link &link, char *host, Pointer device, const Layout &layout,
                     const std::vector<HostRange> &locked) {
  bool isLocked = locked.size() == 1 && locked[0].end - locked[0].begin == layout.spannedBytes();
  if (isLocked && link.tryCopy(host, device, layout, Link::Host::Spread))
    driver().cuStreamSynchronize(link.stream);
  else
    StagedTransfer(link, host, device, layout).run();
}

} // namespace

void transfer(Card &card, Stream stream, Direction direction, void *host, Pointer device,
              const Layout &layout) {
  Link link = {card, stream, direction};
  char *bytes = static_cast<char *>(host);
  // The driver is never given pageable memory: it would wait for the stream with its locks held.
  if (layout.movedBytes() <= SmallBytes) {
    StagedTransfer(link, bytes, device, layout).run();
    return;
  }
  LockedParts locked = findLockedParts({pointerTo(host), pointerTo(host) + layout.spannedBytes()});
  link.drainOnFailure([&] {
    if (layout.isContiguous())
      transferRun(link, bytes, device, layout.runBytes, locked.parts);
    else
      transferSection(link, bytes, device, layout, locked.parts);
  });
}

} // namespace hmpprt::cuda
