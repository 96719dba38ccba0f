#pragma once

#include "core/Device.h"

namespace hmpprt {

/// Starts the driver. Throws `DeviceError`, and `DeviceAbsent` if there is no driver or no card.
int countCudaCards();

/// Uses the card's primary context, which the program's own CUDA shares.
std::unique_ptr<Device> openCudaDevice(int ordinal);

} // namespace hmpprt
