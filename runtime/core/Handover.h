#pragma once

#include "core/Lane.h"
#include "core/Plan.h"

// A call that is mostly serial may take a GPU a hundred times as long as the CPU. In both functions
// the lane holds the call's values, with its buffers on the lane's device.

namespace hmpprt {

/// Whether the CPU version would end well before the device, with the time of the copies. The
/// answer rests on the call's sizes alone.
bool isFasterOnHost(const Lane &lane, const Plan &plan);

/// Runs the CPU version on copies of the buffers, which then take the results.
void handOverToHost(Lane &lane, const Plan &plan, bool &hasLaunched);

} // namespace hmpprt
