#pragma once

#include "core/Plan.h"

namespace hmpprt {

/// Carries out a plan on this thread: uploads, the call, downloads. It falls back if a device
/// fails, and stops the program rather than use lost data. Nothing else may be using the plan's
/// spans.
void execute(Plan &plan);

} // namespace hmpprt
