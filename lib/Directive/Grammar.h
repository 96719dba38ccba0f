#pragma once

#include "Cursor.h"

namespace hmppc::directive {

/// Reads `[<group>] [label]` into `directive`.
void parseGroupAndLabel(Cursor &cursor, HostDirective &directive);

HostDirective parseHostDirective(Cursor &cursor);

std::vector<LoopDirective> parseLoopDirective(Cursor &cursor);

/// Reads `CUDA:OPENCL`. Retired targets are left out.
std::vector<Target> parseTargets(Cursor &cursor);

} // namespace hmppc::directive
