#pragma once

#include "core/Device.h"

#include <mutex>

namespace hmpprt {

/// Keeps a device's freed blocks for the next request of about their size. Any thread may use it.
class Pool {
public:
  class Source {
  public:
    /// Null if the memory is full.
    virtual void *obtain(std::size_t bytes) = 0;
    virtual void giveBack(void *address) = 0;

  protected:
    ~Source() = default;
  };

  /// Idle blocks take at most a quarter of `capacity`, or what `HMPP_POOL` says.
  Pool(Source &source, std::size_t capacity);

  /// Throws `DeviceError` if there is no room even with the pool empty.
  Memory allocate(std::size_t bytes, const char *name);

  /// Gives back every idle block.
  void trim();

private:
  struct Block {
    void *address;
    std::size_t bytes;
  };

  std::size_t roundUp(std::size_t bytes) const;
  std::optional<Block> takeIdle(std::size_t bytes);
  void keep(Block block);
  void shrinkTo(std::size_t bytes);

  Source &source;
  const std::size_t maxIdleBytes;
  /// Held while blocks are on their way back, so that none is missed when memory is short.
  std::mutex shrinking;
  std::mutex mutex;
  std::vector<Block> idle; ///< The longest unused first.
  std::size_t idleBytes = 0;
};

} // namespace hmpprt
