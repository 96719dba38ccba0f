#pragma once

#include "hmppc/Schedule/Scheduler.h"

namespace hmppc::schedule {

/// A function of the codelet's parameters that reads no memory and gives a `double`: the
/// nanoseconds by which one core of the host would beat a GPU that runs `code`. It errs toward the
/// GPU. There is none if the GPU has no serial work, or if the rest cannot be measured at the call.
std::optional<ir::Function> estimateHostLead(const ir::Function &codelet,
                                             const ScheduledCode &code);

} // namespace hmppc::schedule
