#pragma once

#include "porting/Rehearsal.h"

namespace hmpprt {

/// Both do nothing without `HMPP_TUNE`.
void startTuning();
void finishTuning();

/// For a version that has alternatives: the one that has won on this card at this size, or else the
/// planner's. Under `HMPP_TUNE`, first times those that are candidates. Throws `DeviceError`.
hmpprt_entry *chooseEntry(const ReadyCall &call);

} // namespace hmpprt
