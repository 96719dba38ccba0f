#pragma once

#include "core/Device.h"

namespace hmpprt {

/// Throws `DeviceAbsent` if there is no driver.
int countOpenClDevices();

std::unique_ptr<Device> openOpenClDevice(int ordinal);

} // namespace hmpprt
