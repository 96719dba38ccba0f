#pragma once

#include "porting/Rehearsal.h"

namespace hmpprt {

struct Winner {
  std::string choices; ///< As a schedule file has them.
  std::string summary;
};

/// Times the alternatives of a call until they or the time run out, and leaves its buffers as they
/// were. `title` starts each line of progress. Throws `DeviceError`.
Winner searchAlternatives(const ReadyCall &call, Rehearsal &rehearsal, Time allowance,
                          const std::string &title);

} // namespace hmpprt
