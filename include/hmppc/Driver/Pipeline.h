#pragma once

#include "hmppc/Emit/Emit.h"
#include "hmppc/IR/ParameterUse.h"
#include "hmppc/Schedule/Scheduler.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::driver {

/// What tuning has found best for one codelet, card and size.
struct ScheduleEntry {
  Location location;
  std::string codelet;
  std::string digest;
  Target target = Target::Cuda;
  std::string card;
  int sizeClass = 0;
  schedule::Choices choices;
};

struct PipelineOptions {
  bool automatic = true;             ///< False under `--no-auto`.
  bool mayReorderTerms = true;       ///< False under `--fp=strict`.
  bool isFast = false;               ///< Under `--fp=fast`.
  std::vector<schedule::Card> cards; ///< One for each kind of GPU to compile for.
  bool printSchedule = false;
  std::vector<std::string> dumpAfter;
  bool buildsCandidates = false;      ///< Under `--tune`.
  std::vector<ScheduleEntry> winners; ///< This codelet's, with dialects for their targets.
};

struct CompiledCodelet {
  emit::CodeletCode code;                              ///< Without its names and targets.
  std::map<Target, schedule::ScheduledCode> schedules; ///< The planner's.
  std::map<Target, Refusal> unfitDialects;             ///< These have no entry.
  std::vector<ir::ParameterUse> uses;
  /// A GPU would run all of its loops in one thread, which the CPU does far faster.
  bool prefersCpu = false;
};

/// What `--dump-after` accepts, in the order in which the passes run.
llvm::ArrayRef<llvm::StringLiteral> passNames();

/// Takes one codelet from imported IR to lowered IR. Dumps and schedules go to `listing`.
std::variant<CompiledCodelet, Refusal> compileCodelet(const ir::Function &codelet,
                                                      const PipelineOptions &options,
                                                      Diagnostics &diagnostics,
                                                      llvm::raw_ostream &listing);

} // namespace hmppc::driver
