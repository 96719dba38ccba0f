#pragma once

#include "hmppc/Driver/Pipeline.h"

/// The entries that stand beside the planner's. They share the kernels that they do not change.
namespace hmppc::driver {

using CompileWith =
    llvm::function_ref<std::variant<ir::Function, Refusal>(const schedule::Choices &)>;

/// For `--tune`: those that differ from the planner's and from each other.
std::vector<emit::Alternative> compileCandidates(const ir::Function &planned,
                                                 const schedule::Schedule &schedule,
                                                 CompileWith compileWith);

/// For `--schedule`. Warns of the entries that no longer fit.
std::vector<emit::Alternative> compileWinners(const ir::Function &planned,
                                              llvm::ArrayRef<ScheduleEntry> entries,
                                              const std::string &digest, Target dialect,
                                              CompileWith compileWith, Diagnostics &diagnostics);

} // namespace hmppc::driver
