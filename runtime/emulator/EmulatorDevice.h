#pragma once

#include "core/Device.h"

namespace hmpprt {

/// Runs CUDA kernels on the host. A mistake stops the program: a fallback would hide it.
std::unique_ptr<Device> openEmulatorDevice(int ordinal);

} // namespace hmpprt
