#include "core/Settings.h"

#include "core/Report.h"

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <strings.h>

namespace hmpprt {
namespace {

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

template <class Number> std::optional<Number> parse(std::string_view digits) {
  Number result = 0;
  auto [rest, error] = std::from_chars(digits.data(), digits.data() + digits.size(), result);
  if (error != std::errc() || rest != digits.data() + digits.size())
    return std::nullopt;
  return result;
}

std::optional<int> number(const char *name, int least = 0) {
  std::string value = variable(name);
  if (value.empty())
    return std::nullopt;
  std::optional<int> result = parse<int>(value);
  if (!result || *result < least)
    stop({}, text(name, " is '", value, "'; expected a number from ", least, " up"));
  return result;
}

std::optional<std::size_t> byteCount(const char *name) {
  std::string value = variable(name);
  if (value.empty())
    return std::nullopt;
  std::string_view digits = value;
  std::size_t unit = std::string_view("kmgKMG").find(digits.back());
  std::size_t shift = 0;
  if (unit != std::string_view::npos) {
    digits.remove_suffix(1);
    shift = 10 * (unit % 3 + 1);
  }
  std::optional<std::size_t> count = parse<std::size_t>(digits);
  if (!count || *count > SIZE_MAX >> shift)
    stop({}, text(name, " is '", value, "'; expected a size such as 4096, 512K, 64M or 2G"));
  return *count << shift;
}

std::optional<double> tolerance() {
  std::string value = variable("HMPP_CHECK_TOLERANCE");
  std::optional<double> share = parse<double>(value);
  if (!value.empty() && !(share >= 0 && share < 1))
    stop({}, text("HMPP_CHECK_TOLERANCE is '", value, "'; expected a share below 1, such as 1e-6"));
  return share;
}

std::size_t copyChunkBytes() {
  std::size_t bytes = byteCount("HMPP_COPY_CHUNK").value_or(2 << 20);
  if (bytes < 1 << 10 || bytes > 1 << 30)
    stop({}, text("HMPP_COPY_CHUNK is '", variable("HMPP_COPY_CHUNK"), "'; expected 1K to 1G"));
  return bytes;
}

std::optional<int> localRank() {
  // Slurm's is last: under an mpirun within a job, it numbers the launcher's daemons.
  for (const char *name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                           "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"})
    if (std::optional<int> rank = parse<int>(variable(name)); rank >= 0)
      return rank;
  return std::nullopt;
}

std::string requestedTarget() {
  std::string value = variable("HMPP_TARGET");
  for (const char *known : {"", "cuda", "opencl", "hip", "cpu", "emulator"})
    if (strcasecmp(value.c_str(), known) == 0)
      return known;
  stop({}, text("HMPP_TARGET is '", value, "'; expected cuda, opencl, hip, cpu or emulator"));
}

std::string cacheFolder() {
  if (std::string given = variable("HMPP_CACHE"); !given.empty())
    return given == "off" ? "" : given;
  if (std::string caches = variable("XDG_CACHE_HOME"); !caches.empty())
    return caches + "/hmpp";
  return variable("HOME").empty() ? "" : variable("HOME") + "/.cache/hmpp";
}

Settings readSettings() {
  Settings result;
  result.target = requestedTarget();
  result.forbidsFallback = number("HMPPRT_NO_FALLBACK").value_or(0) || !result.target.empty();
  result.card = number("HMPP_DEVICE");
  result.localRank = localRank();
  result.isLogging = number("HMPP_LOG").value_or(0);
  result.profilePath = variable("HMPP_PROFILE");
  result.isChecking = number("HMPP_CHECK").value_or(0);
  result.tolerance = tolerance();
  result.schedulePath = variable("HMPP_TUNE");
  result.tuningSeconds = number("HMPP_TUNE_SECONDS", 1).value_or(60);
  result.cacheFolder = cacheFolder();
  result.openClOptions = variable("HMPP_OPENCL_OPTIONS");
  result.poolBytes = byteCount("HMPP_POOL");
  result.copyThreads = number("HMPP_COPY_THREADS", 1);
  result.copyChunkBytes = copyChunkBytes();
  result.emulatorSeed = number("HMPP_EMULATOR_SEED").value_or(0);
  result.emulatorDevices = number("HMPP_EMULATOR_DEVICES").value_or(4);
  result.emulatorBytes = byteCount("HMPP_EMULATOR_MEMORY");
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
  case HMPPRT_OPENCL:
    return "opencl";
  case HMPPRT_HIP:
    return "hip";
  case HMPPRT_CPU:
    break;
  }
  return "cpu";
}

} // namespace hmpprt
