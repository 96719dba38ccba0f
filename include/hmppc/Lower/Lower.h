#pragma once

#include "hmppc/Schedule/Scheduler.h"

/// From a scheduled body to the body of an entry function, with the parameters of `codelet`.
namespace hmppc::lower {

/// Host code that launches a kernel for each planned nest and for each run of other statements
/// that touch the device's memory. A request for shared memory that cannot be met gets a warning.
ir::Block lowerForGpu(const ir::Function &codelet, const schedule::ScheduledCode &code,
                      Diagnostics &diagnostics);

/// The body with each planned nest threaded.
ir::Block lowerForCpu(const ir::Function &codelet, const schedule::ScheduledCode &code);

} // namespace hmppc::lower
