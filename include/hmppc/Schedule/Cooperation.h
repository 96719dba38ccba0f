#pragma once

#include "hmppc/Schedule/Scheduler.h"

namespace hmppc::schedule {

/// Completes the schedule of a `function` that has `set`, `grid shared` or `grid barrier`, or says
/// why they cannot be honoured. Afterwards only the nests whose plan has a `Cooperation` hold such
/// directives.
///
/// `independent` has the loops that are parallel without those directives.
std::optional<Refusal> planCooperation(ScheduledCode &code, const ir::Function &function,
                                       const std::set<ir::LoopId> &independent,
                                       const SchedulerOptions &options, Diagnostics &diagnostics);

} // namespace hmppc::schedule
