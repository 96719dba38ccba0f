#pragma once

#include "core/Pool.h"
#include "opencl/Api.h"

namespace hmpprt::opencl {

using SharedQueue = std::shared_ptr<_cl_command_queue>;

/// A device's buffers. OpenCL 1.2 has no addresses, so each buffer gets a range of numbers that
/// stand for them. It is far wider than the buffer: a section's pointer may lie outside.
class Buffers final : private Pool::Source {
public:
  Buffers(Context context, std::size_t capacity) : pool(*this, capacity), context(context) {}

  struct Place {
    Mem buffer; ///< Null for a null address.
    long offset;
  };

  /// While it lives, `queue` may be given commands on the places that it finds. They run after the
  /// commands of other queues on the same buffers, which OpenCL would not let overlap.
  class Turn {
  public:
    Turn(Buffers &buffers, const SharedQueue &queue)
        : buffers(buffers), queue(queue), lock(buffers.mutex) {}

    Place find(const void *address) const;

  private:
    Buffers &buffers;
    const SharedQueue &queue;
    std::lock_guard<std::mutex> lock;
  };

  Pool pool;

private:
  struct Entry {
    Owned<Mem> buffer;
    SharedQueue lastUser;
  };

  void *obtain(std::size_t bytes) override;
  void giveBack(void *address) override;

  Context context;
  std::mutex mutex;
  std::vector<Entry> entries;
  std::vector<std::size_t> freeEntries;
};

} // namespace hmpprt::opencl
