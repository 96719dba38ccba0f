#include "core/Report.h"

#include "core/Trace.h"

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace hmpprt {

std::string spell(Position position) {
  return text(position.file, ":", position.line);
}

void print(Position position, std::string_view message) {
  std::string place = position.file ? spell(position) + ": " : "";
  std::fputs(text("hmpp: ", place, message, "\n").c_str(), stderr);
}

void warn(Position position, std::string_view message) {
  print(position, text("warning: ", message));
}

std::string decimal(double value, int digits) {
  std::array<char, 32> room;
  return {room.data(),
          std::to_chars(room.begin(), room.end(), value, std::chars_format::general, digits).ptr};
}

void stop(Position position, std::string_view message) {
  // Of several threads that fail together, the first is heard and finishes the profile.
  static auto *onlyOne = new std::mutex;
  onlyOne->lock();
  std::fflush(stdout);
  print(position, text("error: ", message));
  finishTrace();
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

} // namespace hmpprt
