#pragma once

#include "core/Device.h"

namespace hmpprt {

/// The host as a device. It has its own buffers, because any file may hold a directive that reads
/// them after a call.
std::unique_ptr<Device> openCpuDevice();

/// The threads that an OpenMP loop started here would get.
int availableCpuThreads();

} // namespace hmpprt
