#include "core/Pool.h"

#include "core/Settings.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hmpprt {
namespace {

constexpr std::size_t MaxIdleBlocks = 1024;
constexpr std::size_t MinGranule = 256;
constexpr std::size_t MaxGranule = 2 << 20;

} // namespace

Pool::Pool(Source &source, std::size_t capacity)
    : source(source), maxIdleBytes(settings().poolBytes.value_or(capacity / 4)) {}

/// Lets a size that drifts from call to call find the same block. With no pool sizes stay exact,
/// for memory checkers.
std::size_t Pool::roundUp(std::size_t bytes) const {
  if (maxIdleBytes == 0)
    return bytes;
  std::size_t granule = std::clamp(std::bit_floor(bytes) / 8, MinGranule, MaxGranule);
  return (bytes + granule - 1) / granule * granule;
}

Memory Pool::allocate(std::size_t bytes, const char *name) {
  Block block = {nullptr, roundUp(bytes)};
  if (bytes <= PTRDIFF_MAX) {
    if (std::optional<Block> found = takeIdle(bytes))
      block = *found;
    else
      block.address = source.obtain(block.bytes);
    if (!block.address) {
      trim();
      block = {source.obtain(bytes), bytes};
    }
  }
  if (!block.address)
    throw DeviceError(text("out of memory for the ", bytes, " bytes of '", name, "'"));
  return {block.address, [this, size = block.bytes](void *address) { keep({address, size}); }};
}

std::optional<Pool::Block> Pool::takeIdle(std::size_t bytes) {
  std::lock_guard lock(mutex);
  auto best = idle.rend();
  std::size_t usualBytes = roundUp(bytes);
  std::size_t bestBytes = usualBytes + usualBytes / 4 + 1;
  for (auto block = idle.rbegin(); block != idle.rend() && bestBytes > usualBytes; ++block) {
    if (block->bytes >= bytes && block->bytes < bestBytes) {
      best = block;
      bestBytes = block->bytes;
    }
  }
  if (best == idle.rend())
    return std::nullopt;
  Block result = *best;
  idle.erase(std::next(best).base());
  idleBytes -= result.bytes;
  return result;
}

void Pool::keep(Block block) {
  if (block.bytes > maxIdleBytes) {
    source.giveBack(block.address);
    return;
  }
  {
    std::lock_guard lock(mutex);
    idle.push_back(block);
    idleBytes += block.bytes;
    if (idleBytes <= maxIdleBytes && idle.size() <= MaxIdleBlocks)
      return;
  }
  shrinkTo(maxIdleBytes);
}

void Pool::trim() {
  shrinkTo(0);
}

void Pool::shrinkTo(std::size_t bytes) {
  std::lock_guard turn(shrinking);
  std::unique_lock lock(mutex);
  while (idleBytes > bytes || idle.size() > MaxIdleBlocks) {
    Block oldest = idle.front();
    idle.erase(idle.begin());
    idleBytes -= oldest.bytes;
    // On a card this waits for every running kernel.
    lock.unlock();
    source.giveBack(oldest.address);
    lock.lock();
  }
}

} // namespace hmpprt
