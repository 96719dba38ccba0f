#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::emit {

/// The lowered versions of one codelet. Both entries have the codelet's parameters and result.
struct CodeletCode {
  std::string symbol;          ///< Of the `hmpprt_code` to define.
  std::vector<Target> targets; ///< In the order to try them; the CPU is among them.
  ir::Function cpuEntry;
  std::optional<ir::Function> gpuEntry; ///< Present for CUDA and the emulator.
};

/// The codelets of one source file.
struct Unit {
  std::string sourceName; ///< For comments.
  std::string stem;       ///< Generated files are named `<stem>.cu` and so on.
  std::string symbol;     ///< A C name that no other unit of the program has.
  std::vector<CodeletCode> codelets;
  std::vector<std::string> nativeHeaders; ///< Absolute paths of the user's device functions.
};

/// `<stem>.cu`: the kernels, and no host code.
std::string cudaSource(const Unit &unit);

/// `<stem>.cpu.c`: the OpenMP versions.
std::string cpuSource(const Unit &unit);

/// `<stem>.launch.c`: the GPU entries and each codelet's `hmpprt_code`. If a codelet targets CUDA,
/// it embeds `<stem>.fatbin`, which the assembler finds on its include path.
std::string launchSource(const Unit &unit);

/// `<stem>.emulator.cpp`: includes `<stem>.cu` and lists its kernels.
std::string emulatorSource(const Unit &unit);

/// What the user's own file needs at its end: the addresses of the functions that `native` binds.
std::string hostSourceEnding(const Unit &unit);

} // namespace hmppc::emit
