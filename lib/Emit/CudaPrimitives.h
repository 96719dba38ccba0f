#pragma once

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
  AtomicAdd
};

std::string nameOf(Builtin builtin);

/// Text for the top of a `.cu` file; empty if there are none.
std::string definitionsOf(const std::set<Builtin> &builtins);

} // namespace hmppc::emit
