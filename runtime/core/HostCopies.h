#pragma once

#include "core/Lane.h"
#include "core/Plan.h"

namespace hmpprt {

/// Lets the host's code work on a card's memory. Calls in a row share one copy of each array.
/// All of it may throw `DeviceError`.
class HostCopies {
public:
  /// The lane holds the addresses of the plan's arguments.
  HostCopies(Lane &lane, const Plan &plan) : lane(lane), plan(plan) {}

  void *find(const void *address, bool isWritten);
  /// Where the argument points, which may be outside what the call touches.
  void *ofArgument(std::size_t index);

  /// Uploads what has been written, and drops all. Comes before the device next uses its memory.
  void giveBack();

private:
  /// Spans are of the device's addresses.
  struct Copy {
    const char *name;
    Span span;
    std::vector<Span> writable;
    Memory memory;
    bool isWritten = false;

    /// As well aligned as the device's.
    std::byte *at(long address) const;
  };

  Copy describeArgument(std::size_t index) const;
  std::optional<Copy> describe(long address) const;
  std::vector<Copy>::iterator download(Copy copy);
  void trace(Activity activity, const Copy &copy, Span span, Time start) const;

  Lane &lane;
  const Plan &plan;
  std::vector<Copy> copies;
};

} // namespace hmpprt
