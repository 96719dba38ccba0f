#pragma once

#include "core/Device.h"

namespace hmpprt {

/// A cache line.
inline constexpr long CpuBufferAlignment = 64;

/// The host as a device. It has its own buffers, because any file may hold a directive that reads
/// them after a call.
std::unique_ptr<Device> openCpuDevice();

/// The threads that an OpenMP loop started here would get.
int availableCpuThreads();

} // namespace hmpprt
