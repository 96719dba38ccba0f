#pragma once

#include "core/Device.h"
#include "hmpp/emulator_module.h"

#include <random>

namespace hmppemu {

/// A launch, as the device hands it to the code under `kernels/`. That code is linked beside the
/// kernels, perhaps in another shared library than the process's runtime, which it therefore
/// reaches only through this.
struct Request {
  const hmpprt_kernel &kernel;
  hmpprt::Grid grid;
  unsigned warpThreads;
  void (*runThread)(void **arguments);
  void **arguments;
  std::minstd_rand &random;
  /// Says where an address lies among the buffers.
  std::function<std::string(const void *)> locate;
  void (*stop)(hmpprt::Position, std::string_view);
};

} // namespace hmppemu
