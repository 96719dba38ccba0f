#pragma once

#include "core/Device.h"

namespace hmpprt {

/// Throws `DeviceAbsent` if there is no driver.
int countHipCards();

std::unique_ptr<Device> openHipDevice(int ordinal);

} // namespace hmpprt
