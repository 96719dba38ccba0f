#pragma once

#include "hmppc/IR/Provenance.h"
#include "hmppc/IR/Stmt.h"
#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace hmppc::emit {

/// A GPU's entry under other choices than the planner's.
struct Alternative {
  ir::Function entry;
  std::string choices;
  size_t nest = 0;   ///< Of one that is to be timed: the only nest that it changes.
  std::string card;  ///< Of one that has won: where,
  int sizeClass = 0; ///< and for calls that touch from 4 to this power of bytes.
};

/// The lowered versions of one codelet. All entries have the codelet's parameters and result.
struct CodeletCode {
  std::string symbol;          ///< Of the `hmpprt_code` to define.
  std::vector<Target> targets; ///< In the order to try them; the CPU is among them.
  ir::Function cpuEntry;
  std::map<Target, ir::Function> gpuEntries;               ///< By dialect: CUDA, OpenCL or HIP.
  std::map<Target, std::vector<Alternative>> alternatives; ///< Likewise.
  std::optional<ir::Function> hostLead;                    ///< See `schedule::estimateHostLead`.
  std::string name;                                        ///< In a schedule file,
  std::string digest;                     ///< where this tells whether it has changed.
  std::vector<ir::Provenance> provenance; ///< Of each parameter, and then of the result.

  llvm::ArrayRef<Alternative> alternativesFor(Target dialect) const;
  /// The planner's and then the alternatives'. None if it lacks the dialect.
  std::vector<const ir::Function *> entriesFor(Target dialect) const;
};

/// The codelets of one source file.
struct Unit {
  std::string sourceName; ///< For comments.
  std::string stem;       ///< Generated files are named `<stem>.cu` and so on.
  std::string symbol;     ///< A C name that no other unit of the program has.
  std::vector<CodeletCode> codelets;
  std::vector<std::string> nativeHeaders; ///< Absolute paths of the user's device functions.
  Target emulated = Target::Cuda;         ///< Whose kernels the emulator runs: CUDA's or HIP's.
  int64_t emulatedWarpThreads = 32;
  bool mayFuseProducts = true;
  /// For each target whose source is built when the program runs, its compiler's options.
  std::map<Target, std::string> runTimeOptions;

  Target dialectOf(Target target) const { return target == Target::Emulator ? emulated : target; }
  /// `<stem>.cu`, `<stem>.cl` or `<stem>.hip`.
  std::string kernelFile(Target dialect) const;
  /// What a program carries for the target: that file, or what nvcc or hipcc make of it.
  std::string moduleFile(Target target) const;
};

struct NamedKernel {
  std::shared_ptr<const ir::Function> function;
  std::string name;
};

/// The kernels of `unit` in order of first launch, under the names that all its files use.
std::vector<NamedKernel> kernelsOf(const Unit &unit, Target dialect);

/// The kernels in CUDA or HIP, and no host code.
std::string cudaSource(const Unit &unit, Target dialect);

/// The same in OpenCL C 1.2.
std::string openClSource(const Unit &unit);

/// A pointer in this entry's kernels that needs flat addresses.
std::optional<Refusal> findFlatPointer(const ir::Function &entry);

/// A call in this entry's kernels of a function that the dialect lacks.
std::optional<Refusal> findMissingFunction(const ir::Function &entry, Target dialect);

/// `<stem>.cpu.c`: the OpenMP versions.
std::string cpuSource(const Unit &unit);

/// The entries for one dialect, and its module, which the assembler finds on its include path.
/// CUDA's, which every unit with codelets has, also holds each codelet's `hmpprt_code`.
std::string launchSource(const Unit &unit, Target dialect);

/// `<stem>.emulator.cpp`: includes the emulated kernels and lists them.
std::string emulatorSource(const Unit &unit);

/// What the user's own file needs at its end: the addresses of the functions that `native` binds.
std::string hostSourceEnding(const Unit &unit);

} // namespace hmppc::emit
