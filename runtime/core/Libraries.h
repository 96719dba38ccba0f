#pragma once

#include "hmpp/calls.h"

#include <cstddef>
#include <functional>

namespace hmpprt {

/// What a card's libraries do in the order of one queue. All of it may throw `DeviceError`.
class Libraries {
public:
  /// Gives so many bytes of the device's memory, until it is next asked.
  using Scratch = std::function<void *(std::size_t)>;

  virtual ~Libraries() = default;

  /// A sum of `hmpprt_library`s. Cheap after the first time.
  virtual void open(int libraries) = 0;

  /// What lies between these is timed as one of the queue's kernels.
  virtual void beginCall(hmpprt_library library) = 0;
  virtual void endCall(hmpprt_library library) = 0;

  virtual void blas(const hmpprt_blas_call &call) = 0;
  virtual void transform(const hmpprt_transform_call &call, const Scratch &scratch) = 0;
};

} // namespace hmpprt
