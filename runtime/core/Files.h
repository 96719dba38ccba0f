#pragma once

#include <string>
#include <sys/types.h>
#include <system_error>

namespace hmpprt {

/// Empty if it cannot be read.
std::string readFile(const std::string &path);

/// Readers see the old contents or the new, whole. Of several writers, the last to finish wins.
std::error_code replaceFile(const std::string &path, std::string_view contents, mode_t permissions);

} // namespace hmpprt
