#pragma once

#include "hmppc/Emit/Emit.h"
#include "hmppc/IR/ParameterUse.h"
#include "hmppc/Schedule/Card.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::driver {

struct PipelineOptions {
  bool automatic = true;             ///< False under `--no-auto`.
  bool mayReorderTerms = true;       ///< False under `--fp=strict`.
  bool isFast = false;               ///< Under `--fp=fast`.
  std::vector<schedule::Card> cards; ///< One for each kind of GPU to compile for.
  bool printSchedule = false;
  std::vector<std::string> dumpAfter;
};

struct CompiledCodelet {
  ir::Function cpuEntry;
  std::map<Target, ir::Function> gpuEntries;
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
