#pragma once

#include <optional>
#include <string>
#include <string_view>

/// What compilers make while a program runs, kept on disk. Any number of processes may share the
/// folder. A key holds all that the code rests on: the source, the options, and the compiler's and
/// the device's versions. The cache is only a help, so nothing here fails.
namespace hmpprt {

/// Nothing if the entry is absent or damaged.
std::optional<std::string> findCachedCode(std::string_view key);

bool isCachingCode();
void cacheCode(std::string_view key, std::string_view code);

/// The line of a compiler's `messages` that tells why it failed. `HMPP_LOG` gets them all.
std::string reasonIn(const std::string &messages);

} // namespace hmpprt
