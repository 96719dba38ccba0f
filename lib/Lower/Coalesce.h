#pragma once

#include "Launcher.h"

namespace hmppc::lower {

/// Moves short kernels of one thread into the kernels of one block beside them, such as the one
/// that joins a reduction: a launch costs far more than they do.
ir::Block coalesceLaunches(const ir::Block &lowered, Launcher &launcher);

} // namespace hmppc::lower
