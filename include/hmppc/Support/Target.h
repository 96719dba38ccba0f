#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace hmppc {

enum class Target { Cuda, OpenCl, Hip, Cpu, Emulator };

/// The name that `--target` and `HMPP_TARGET` use.
llvm::StringRef nameOf(Target target);
std::optional<Target> targetNamed(llvm::StringRef name);

} // namespace hmppc
