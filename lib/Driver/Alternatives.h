#pragma once

#include "hmppc/Driver/Pipeline.h"

/// The entries that stand beside the planner's. They share the kernels that they do not change.
namespace hmppc::driver {

/// Lowered code that takes an entry's place where its conditions fail.
struct Fallback {
  ir::Expr unless;
  ir::Block body;
};

/// What the planner's entry was made of.
struct Planned {
  ir::Function function;
  schedule::ScheduledCode code;
  std::vector<Fallback> fallbacks; ///< The innermost first.
  bool hasSafeVersion = false;
};

/// For `--tune`: those that differ from the planner's and from each other.
std::vector<emit::Alternative> compileCandidates(const ir::Function &entry, const Planned &planned);

/// For `--schedule`. Warns of the entries that no longer fit.
std::vector<emit::Alternative> compileWinners(const ir::Function &entry, const Planned &planned,
                                              llvm::ArrayRef<ScheduleEntry> winners,
                                              const std::string &digest, Diagnostics &diagnostics);

} // namespace hmppc::driver
