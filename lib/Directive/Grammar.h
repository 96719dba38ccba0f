#pragma once

#include "Cursor.h"

namespace hmppc::directive {

/// Reads `[<group>] [label]` into `directive`.
void parseGroupAndLabel(Cursor &cursor, HostDirective &directive);

HostDirective parseHostDirective(Cursor &cursor);

std::vector<LoopDirective> parseLoopDirective(Cursor &cursor);

/// Reads `CUDA:OPENCL`. Retired targets are left out.
std::vector<Target> parseTargets(Cursor &cursor);

/// The first of `features` that the compiler does not implement.
std::optional<Refusal> findUnimplemented(llvm::ArrayRef<Name> features);

} // namespace hmppc::directive
