#include "hmppc/Support/Target.h"

#include <llvm/Support/ErrorHandling.h>

namespace hmppc {

llvm::StringRef nameOf(Target target) {
  switch (target) {
  case Target::Cuda:
    return "cuda";
  case Target::OpenCl:
    return "opencl";
  case Target::Hip:
    return "hip";
  case Target::Cpu:
    return "cpu";
  case Target::Emulator:
    return "emulator";
  }
  llvm_unreachable("unknown target");
}

std::optional<Target> targetNamed(llvm::StringRef name) {
  for (Target target : {Target::Cuda, Target::OpenCl, Target::Hip, Target::Cpu, Target::Emulator})
    if (name.equals_insensitive(nameOf(target)))
      return target;
  return std::nullopt;
}

} // namespace hmppc
