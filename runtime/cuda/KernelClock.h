#pragma once

#include "core/Trace.h"
#include "cuda/Driver.h"

#include <vector>

namespace hmpprt::cuda {

/// Times one stream's kernels by the card's clock, and places them on the host's. Callers are in
/// the stream's context.
class KernelClock {
public:
  /// These stand around a launch. If that fails, it is not counted.
  void start(Stream stream);
  void stop(Stream stream);

  /// The times of the kernels since the last call. Waits for them, if there are any.
  std::vector<Interval> collect(Stream stream);

  /// Drops the kernels since the last `collect`.
  void forget();

  void destroyEvents();

private:
  void read(Stream stream);

  std::vector<Event> events;
  std::size_t used = 0;
  std::vector<Interval> times;
};

} // namespace hmpprt::cuda
