#pragma once

#include "hmpp/code.h"

#include <string>
#include <string_view>
#include <type_traits>

namespace hmpprt {

using Position = hmpprt_position;

/// The parts side by side, integers in decimal whatever the program's locale is.
template <class... Parts> std::string text(const Parts &...parts) {
  std::string result;
  auto append = [&]<class Part>(const Part &part) {
    if constexpr (std::is_integral_v<Part>)
      result += std::to_string(part);
    else
      result += part;
  };
  (append(parts), ...);
  return result;
}

/// `file:line`
std::string spell(Position position);

/// One line on the standard error. A position with no file is left out.
void print(Position position, std::string_view message);

void warn(Position position, std::string_view message);

/// Three significant digits, or so many.
std::string decimal(double value, int digits = 3);

/// Ends the program from any thread. Its exit handlers do not run: they could read stale data.
[[noreturn]] void stop(Position position, std::string_view message);

} // namespace hmpprt
