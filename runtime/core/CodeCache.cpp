#include "core/CodeCache.h"

#include "core/Files.h"
#include "core/Settings.h"
#include "core/Trace.h"

#include <filesystem>

namespace hmpprt {
namespace {

std::string digestOf(std::string_view bytes) {
  return text(std::hash<std::string_view>()(bytes));
}

std::string pathOf(std::string_view key) {
  return text(settings().cacheFolder, "/", digestOf(key));
}

/// An entry is this heading, the whole key, and the code. Two keys with one digest thus differ.
std::string headingOf(std::string_view code) {
  return text("hmpp code 1 ", code.size(), " ", digestOf(code), "\n");
}

} // namespace

bool isCachingCode() {
  return !settings().cacheFolder.empty();
}

std::optional<std::string> findCachedCode(std::string_view key) {
  if (!isCachingCode())
    return std::nullopt;
  const std::string contents = readFile(pathOf(key));
  const std::string_view entry = contents;
  const std::size_t keyStart = entry.find('\n') + 1;
  if (!entry.substr(keyStart).starts_with(key))
    return std::nullopt;
  const std::string_view code = entry.substr(keyStart + key.size());
  return entry.substr(0, keyStart) == headingOf(code) ? std::optional<std::string>(code)
                                                      : std::nullopt;
}

void cacheCode(std::string_view key, std::string_view code) {
  if (!isCachingCode())
    return;
  std::error_code error;
  std::filesystem::create_directories(settings().cacheFolder, error);
  if (error || replaceFile(pathOf(key), text(headingOf(code), key, code), 0600))
    log({}, text("cannot write to the cache '", settings().cacheFolder, "'"));
}

std::string reasonIn(const std::string &messages) {
  log({}, messages);
  constexpr std::string_view OwnError = "the device has no ";
  std::size_t start = messages.find(OwnError);
  if (start == std::string::npos)
    start = messages.find("error");
  if (start == std::string::npos)
    start = 0;
  return messages.substr(start, messages.find('\n', start) - start);
}

} // namespace hmpprt
