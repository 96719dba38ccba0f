#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/Schedule/Card.h"
#include "hmppc/Schedule/Choices.h"
#include "hmppc/Schedule/Schedule.h"
#include "hmppc/Support/Diagnostics.h"

#include <functional>

namespace hmppc::schedule {

struct SchedulerOptions {
  Target target = Target::Cuda;
  bool automatic = true;
  analysis::Trust trust;
  bool mayReorderTerms = true; ///< False under `--fp=strict`.
  Card card;
  bool isFast = false; ///< Under `--fp=fast`.
};

struct ScheduledCode {
  ir::Block body; ///< After the schedule's rewrites.
  Schedule schedule;
  analysis::Assumptions assumptions;
  /// The same under the tuner's choices. Only their nests are planned again, so the analysis that
  /// found those is not repeated.
  std::function<ScheduledCode(const Choices &)> replan;
};

/// Applies the directives of a normalised function, each after its check, and lets the planner
/// choose what they leave open. A directive that is refused gets a warning and has no effect.
ScheduledCode scheduleCodelet(const ir::Function &function, const SchedulerOptions &options,
                              Diagnostics &diagnostics);

} // namespace hmppc::schedule
