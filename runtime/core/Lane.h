#pragma once

#include "core/Device.h"
#include "core/Span.h"

namespace hmpprt {

class Buffer;

struct Allocation {
  Memory memory;
  std::size_t bytes = 0;
};

/// A queue, and all the memory that one operation on it needs. Lanes are reused, so an operation
/// seldom allocates.
struct Lane {
  /// A buffer that the operation uses, through one argument or several.
  struct Claim {
    Buffer *buffer;
    Span window;
    Span replaced;
    std::byte *origin = nullptr; ///< On the device, once the buffer is entered.
    bool isEntered = false;
  };

  explicit Lane(Device &device) : device(device), queue(device.openQueue()) {}

  /// Takes back idle lanes' scratch memory before it finds the device full.
  Memory allocate(std::size_t bytes, const char *name);

  /// Lets what was queued end, if it can, so that its memory may be reused. No later operation
  /// gets this lane.
  void abandon();

  Device &device;
  std::unique_ptr<Queue> queue;
  bool isAbandoned = false;
  std::vector<Allocation> scratch;
  std::vector<Claim> claims;
  std::vector<void *> addresses;
  std::vector<void *> values;
};

struct ReturnLane {
  void operator()(Lane *lane) const;
};
using BorrowedLane = std::unique_ptr<Lane, ReturnLane>;

/// Throws `DeviceError`.
BorrowedLane borrowLane(Device &device);

/// Gives idle scratch memory and pooled memory back to the system, on every device in use.
void trimDevices();

} // namespace hmpprt
