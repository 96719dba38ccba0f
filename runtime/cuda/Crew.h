#pragma once

#include <cstddef>
#include <functional>

namespace hmpprt::cuda {

/// How many threads one transfer may use, the caller among them.
std::size_t copyThreads();

/// Runs `work` on this thread, and on as many as `helpers` others that are free before it returns
/// here. So each call must go on until nothing is left to do. Waits for them all, and throws what
/// the first to fail threw.
void runWithHelpers(std::size_t helpers, const std::function<void()> &work);

} // namespace hmpprt::cuda
