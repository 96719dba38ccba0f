#pragma once

#include <string>

namespace hmpprt::cuda {

/// A module for a card of this `capability`, such as 90: from the cache, or else from NVRTC. It is
/// machine code if NVRTC knows the card, and PTX if the card is newer. Throws `DeviceError`.
std::string compileModule(const char *source, const char *options, int capability);

} // namespace hmpprt::cuda
