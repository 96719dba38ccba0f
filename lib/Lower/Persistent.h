#pragma once

#include "Launcher.h"

namespace hmppc::lower {

bool isOneBlock(const ir::Launch &launch);

/// The body of one kernel, of full blocks and any number of them, that does what the lowered host
/// code `steps` does. Every thread follows the host's control flow; a launch becomes a loop over
/// its blocks, and a barrier stands between two that may meet in memory. Nothing if a step
/// cannot be done so.
std::optional<ir::Block> runInOneKernel(const ir::Block &steps, Launcher &launcher);

} // namespace hmppc::lower
