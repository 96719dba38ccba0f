#pragma once

#include "Launcher.h"

namespace hmppc::lower {

/// The host's code for a planned nest: it chooses a variant, sizes the grid and launches.
ir::Block launchNest(const ir::Stmt &nest, Launcher &launcher);

} // namespace hmppc::lower
