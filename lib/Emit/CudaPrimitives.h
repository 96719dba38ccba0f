#pragma once

#include "hmppc/Support/Target.h"

#include <set>
#include <string>

namespace hmppc::emit {

/// The instructions that CUDA C++ reaches only through PTX or a header. The emulator has its own.
enum class Builtin {
  GridBarrier,
  StartCopy,
  CommitCopies,
  AwaitCopies,
  MultiplyMatrices,
  AtomicReplace,
  AtomicAdd,
  WavefrontBarrier,
  AtomicExtremesOfLong
};

std::string nameOf(Builtin builtin);

/// Text for the top of a `.cu` or `.hip` file; empty if there are none.
std::string definitionsOf(const std::set<Builtin> &builtins, Target dialect);

} // namespace hmppc::emit
