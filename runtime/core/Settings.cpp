#include "core/Settings.h"

#include "core/Report.h"

#include <charconv>
#include <cstdlib>
#include <strings.h>

namespace hmpprt {
namespace {

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

std::optional<int> number(const char *name) {
  std::string value = variable(name);
  if (value.empty())
    return std::nullopt;
  int result = 0;
  const char *end = value.data() + value.size();
  auto [rest, error] = std::from_chars(value.data(), end, result);
  if (error != std::errc() || rest != end || result < 0)
    stop({}, text(name, " is '", value, "'; expected a number from 0 up"));
  return result;
}

std::string requestedTarget() {
  std::string value = variable("HMPP_TARGET");
  for (const char *known : {"", "cuda", "opencl", "hip", "cpu", "emulator"})
    if (strcasecmp(value.c_str(), known) == 0)
      return known;
  stop({}, text("HMPP_TARGET is '", value, "'; expected cuda, opencl, hip, cpu or emulator"));
}

Settings readSettings() {
  Settings result;
  result.target = requestedTarget();
  result.forbidsFallback = number("HMPPRT_NO_FALLBACK").value_or(0) || !result.target.empty();
  result.card = number("HMPP_DEVICE");
  result.isLogging = number("HMPP_LOG").value_or(0);
  result.profilePath = variable("HMPP_PROFILE");
  result.emulatorSeed = number("HMPP_EMULATOR_SEED").value_or(0);
  return result;
}

} // namespace

std::string Settings::fallbackBan() const {
  return target.empty() ? "HMPPRT_NO_FALLBACK=1" : "HMPP_TARGET=" + target;
}

const Settings &settings() {
  // Like all the runtime's state it is never destroyed, since exit handlers may run directives.
  static const auto *instance = new Settings(readSettings());
  return *instance;
}

const char *nameOf(hmpprt_target target) {
  switch (target) {
  case HMPPRT_CUDA:
    return "cuda";
  case HMPPRT_EMULATOR:
    return "emulator";
  case HMPPRT_CPU:
    break;
  }
  return "cpu";
}

} // namespace hmpprt
