#pragma once

#include "core/Device.h"

namespace hmpprt {

/// A stream in the primary context of the card that `HMPP_DEVICE` names.
std::unique_ptr<Device> openCudaDevice(const void *fatbin);

} // namespace hmpprt
