#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>

namespace hmppc::report {

/// What ptxas says that a kernel needs.
struct Resources {
  std::string architecture;
  int64_t registers = 0;
  int64_t sharedBytes = 0;
  int64_t stackBytes = 0;
  int64_t spilledBytes = 0;
};

/// From the messages of `nvcc --resource-usage`, by kernel. Of several architectures, the first
/// that spills most.
std::map<std::string, Resources> parseResources(llvm::StringRef messages);

bool tellsOfResources(llvm::StringRef line);

} // namespace hmppc::report
