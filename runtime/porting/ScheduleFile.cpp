#include "porting/ScheduleFile.h"

#include "core/Files.h"
#include "core/Report.h"
#include "core/Settings.h"

#include <array>
#include <fcntl.h>
#include <filesystem>
#include <sstream>
#include <sys/file.h>
#include <unistd.h>

namespace hmpprt {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view Heading = "hmppc schedule 1";
constexpr std::string_view Legend = "# codelet, digest, target, card, and calls that touch from so "
                                    "many bytes to 4 times as many: choices\n";

/// The program may change its folder later.
const fs::path &schedulePath() {
  static const auto *path = [] {
    std::error_code error;
    return new fs::path(fs::weakly_canonical(fs::absolute(settings().schedulePath, error), error));
  }();
  return *path;
}

bool startsWithHeading(std::string_view contents) {
  if (contents.starts_with("\xEF\xBB\xBF"))
    contents.remove_prefix(3);
  return contents.substr(0, contents.find_first_of("\r\n")) == Heading;
}

/// Gives what went wrong, if anything. The lock is on the folder, since the file gets replaced.
template <class Edit> std::string editScheduleFile(Edit edit) {
  const int folder = open(schedulePath().parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  flock(folder, LOCK_EX);
  std::error_code error;
  const fs::file_status status = fs::status(schedulePath(), error);
  const bool isNew =
      !fs::exists(status) || (fs::is_regular_file(status) && fs::is_empty(schedulePath(), error));
  std::string contents = isNew ? text(Heading, "\n", Legend) : "";
  if (!isNew && fs::is_regular_file(status))
    contents = readFile(schedulePath());
  std::string fault = text("it does not start with '", Heading, "', so it is left as it is");
  if (startsWithHeading(contents)) {
    error = replaceFile(schedulePath(), edit(contents),
                        fs::exists(status) ? static_cast<mode_t>(status.permissions()) : 0644);
    fault = error ? error.message() : "";
  }
  close(folder);
  return fault.empty() ? fault
                       : text("cannot write HMPP_TUNE '", settings().schedulePath, "': ", fault);
}

} // namespace

std::string plainName(std::string card) {
  std::erase_if(card, [](unsigned char letter) { return letter == '"' || letter < ' '; });
  return card.empty() ? "unnamed" : card;
}

std::string spellPlace(const char *target, const std::string &card, int sizeClass) {
  constexpr std::array units = {"", "K", "M", "G", "T", "P", "E"};
  return text(target, " \"", plainName(card), "\" ", 1 << 2 * (sizeClass % 5),
              units[sizeClass / 5]);
}

void prepareScheduleFile() {
  if (std::string fault = editScheduleFile(std::identity()); !fault.empty())
    stop({}, fault);
}

void addToScheduleFile(const ScheduleLine &added) {
  const std::string spelled = text(added.codelet, " ", added.digest, " ", added.place, ": ",
                                   added.choices, "  # ", added.comment);
  const std::string fault = editScheduleFile([&](const std::string &contents) {
    std::istringstream lines(contents);
    std::string kept;
    for (std::string line; std::getline(lines, line);)
      if (!line.starts_with(added.codelet + " ") ||
          line.find(" " + added.place + ":") == std::string::npos)
        kept += line + "\n";
    return kept + spelled + "\n";
  });
  if (!fault.empty())
    warn({}, text(fault, "; its line would be: ", spelled));
}

} // namespace hmpprt
