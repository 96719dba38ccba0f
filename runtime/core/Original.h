#pragma once

#include "core/Workspace.h"

#include <optional>

namespace hmpprt {

/// Calls the user's function, and shows it in the log and the profile.
void callOriginal(Position position, const hmpprt_codelet &codelet, void *const *values,
                  void *result);

/// Why only the user's function gives the sequential result of this call, if that is so.
std::optional<std::string> reasonForOriginal(const CallPlan &plan);

/// Calls the user's function, and leaves the host and the buffers as a device would have: what the
/// user keeps on the device is staged through temporary copies.
void callOriginalInstead(Position position, CallPlan &plan, Workspace &workspace);

} // namespace hmpprt
