#pragma once

#include "core/Group.h"
#include "core/Scheduler.h"

// `HMPP_CHECK` runs each call on the device, puts its buffers back, and then runs the original on
// the same inputs. The program goes on with the original's results, so one fault hides no other.

namespace hmpprt {

/// Does the device's part for the planned call of a label, and reports stale data. Gives what
/// compares the results, once the original has left its own in the buffers.
std::function<void(Lock &)> rehearseCall(Lock &lock, const Binding &binding);

/// Reports a scalar whose planned value is not the one that the program passes.
void checkScalar(const Binding &binding, std::size_t index, const Plan &plan,
                 const std::byte *actual);

} // namespace hmpprt
