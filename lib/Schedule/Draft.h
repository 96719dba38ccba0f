#pragma once

#include "hmppc/Schedule/Scheduler.h"
#include "hmppc/Transform/Rewrites.h"

namespace hmppc::schedule {

/// A schedule in the making, and the voice in which its authors speak to the user.
struct Draft {
  const SchedulerOptions &options;
  Diagnostics &diagnostics;
  ir::LoopIds ids;
  Schedule schedule;
  /// The loops that `fuse` and `distribute` have made, whose work the planner must not undo.
  std::set<ir::LoopId> keptWhole;
  std::set<ir::LoopId> keptApart;
  std::set<unsigned> gridifyLines; ///< A `parallel` from one of them is what `gridify` implies.
  analysis::Assumptions *assumptions = nullptr; ///< Null only where the remarks are muted.
  Choice choice; ///< The tuner's, for a nest that is being planned again.

  bool isForGpu() const { return options.target != Target::Cpu; }

  /// `what` is the directive's name.
  void refuse(const ir::Request &request, llvm::StringRef what,
              const transform::Objection &objection) const;
  void explain(const ir::Stmt &loop, const llvm::Twine &message) const;
  void record(Author author, const ir::Stmt &loop, std::string name,
              std::vector<std::string> operands);
};

std::vector<std::string> counterNames(const ir::Band &band);

} // namespace hmppc::schedule
