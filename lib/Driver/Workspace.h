#pragma once

#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hmppc::driver {

/// Calls `work` with a fresh temporary folder and returns its exit status. It runs in a child
/// process, so that the folder is removed even if it crashes or is interrupted.
int withWorkspace(Diagnostics &diagnostics, llvm::function_ref<int(const std::string &)> work);

} // namespace hmppc::driver
