#pragma once

#include <string>

// The file that `HMPP_TUNE` names. lib/Driver/ScheduleFile.cpp reads it.

namespace hmpprt {

struct ScheduleLine {
  std::string codelet;
  std::string digest;
  std::string place; ///< The target, the card and the size.
  std::string choices;
  std::string comment;
};

/// "cuda "NVIDIA H200" 64M"
std::string spellPlace(const char *target, const std::string &card, int sizeClass);

/// As the file spells it.
std::string plainName(std::string card);

/// Makes the file if there is none. Stops the program if it is of another kind or version, or
/// cannot be written.
void prepareScheduleFile();

/// In place of the line for the same codelet and place. Other processes may be doing the same.
void addToScheduleFile(const ScheduleLine &line);

} // namespace hmpprt
