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
  bool isLogging = false;
  std::string profilePath;
  unsigned emulatorSeed = 0;

  /// The setting that makes a fallback an error, as the user spelled it.
  std::string fallbackBan() const;
};

const Settings &settings();

const char *nameOf(hmpprt_target target);

} // namespace hmpprt
