#pragma once

#include "core/Libraries.h"
#include "cuda/KernelClock.h"

#include <memory>

namespace hmpprt::cuda {

/// Each queue has handles and plans of its own, so host threads share none. It is destroyed in the
/// stream's context, once the stream is idle.
std::unique_ptr<Libraries> librariesOn(Context context, Stream stream, KernelClock &clock);

} // namespace hmpprt::cuda
