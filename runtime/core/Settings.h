#pragma once

#include "hmpp/code.h"

#include <optional>
#include <string>

namespace hmpprt {

/// The environment, read once.
struct Settings {
  std::string target; ///< In lower case; empty if any will do.
  bool forbidsFallback = false;
  std::optional<int> card;
  std::optional<int> localRank; ///< Among the MPI processes of this machine.
  bool isLogging = false;
  std::string profilePath;
  bool isChecking = false;
  std::optional<double> tolerance;
  std::string schedulePath; ///< Empty unless it is tuning.
  int tuningSeconds = 0;
  std::string cacheFolder; ///< Empty if built kernels are not kept.
  std::string openClOptions;
  std::optional<std::size_t> poolBytes;
  std::optional<int> copyThreads;
  std::size_t copyChunkBytes = 0;
  unsigned emulatorSeed = 0;
  int emulatorDevices = 0;
  std::optional<std::size_t> emulatorBytes;

  /// The setting that makes a fallback an error, as the user spelled it.
  std::string fallbackBan() const;
};

const Settings &settings();

inline constexpr hmpprt_target Targets[] = {HMPPRT_CUDA, HMPPRT_OPENCL, HMPPRT_HIP, HMPPRT_EMULATOR,
                                            HMPPRT_CPU};

const char *nameOf(hmpprt_target target);

} // namespace hmpprt
