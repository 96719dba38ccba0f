#pragma once

#include "Launcher.h"

namespace hmppc::lower {

/// A call of a library or of a native host function, between kernels. It gets the device's
/// addresses and the host's values. If a kernel sets one of the factors of a routine of BLAS, they
/// all stay on the device, and the routine gets their addresses.
void lowerHostCall(const ir::Call &call, Launcher &launcher, ir::Block &out);

} // namespace hmppc::lower
