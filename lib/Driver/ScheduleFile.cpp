#include "ScheduleFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::driver {
namespace {

using llvm::createStringError;
using llvm::StringRef;

constexpr unsigned formatVersion = 1;

/// The exponent of a power of four, such as `64M`.
std::optional<int> sizeClassOf(StringRef size) {
  uint64_t number = 0;
  if (size.consumeInteger(10, number) || !llvm::isPowerOf2_64(number) || size.size() > 1)
    return std::nullopt;
  const size_t unit = size.empty() ? 0 : StringRef("BKMGTPE").find(llvm::toUpper(size.front()));
  if (unit == StringRef::npos || llvm::Log2_64(number) % 2 != 0)
    return std::nullopt;
  return llvm::Log2_64(number) / 2 + 5 * unit;
}

/// After an error, `line` starts at the word that is at fault.
llvm::Error parseEntry(StringRef &line, ScheduleEntry &entry) {
  auto word = [&] { return line.take_until(llvm::isSpace); };
  auto pass = [&](size_t length) { line = line.drop_front(length).ltrim(); };
  entry.codelet = word();
  pass(word().size());
  if (word().size() != 16 || !llvm::all_of(word(), llvm::isHexDigit))
    return createStringError("expected the codelet's digest: 16 hexadecimal digits");
  entry.digest = word().lower();
  pass(word().size());

  const std::optional<Target> target = targetNamed(word());
  if (!target || target == Target::Cpu)
    return createStringError("expected cuda, opencl, hip or emulator");
  entry.target = *target;
  pass(word().size());

  const size_t closingQuote = line.find('"', 2);
  if (!line.starts_with("\"") || closingQuote == StringRef::npos)
    return createStringError("expected the card's name in quotes");
  entry.card = line.slice(1, closingQuote);
  pass(closingQuote + 1);

  const std::optional<int> sizeClass = sizeClassOf(line.split(':').first.rtrim());
  if (!sizeClass || !line.contains(':'))
    return createStringError("expected a power of four and a colon, such as '64M:'");
  entry.sizeClass = *sizeClass;
  pass(line.find(':') + 1);

  line = line.split('#').first;
  return schedule::parseChoices(line).moveInto(entry.choices);
}

bool checkHeading(StringRef line, const Location &location, Diagnostics &diagnostics) {
  unsigned version = 0;
  if (!line.consume_front("hmppc schedule ") || line.trim().getAsInteger(10, version))
    diagnostics.error(location, "this is not a schedule file: it does not start with "
                                "'hmppc schedule' and a version");
  else if (version != formatVersion)
    diagnostics.error(location, "this schedule file is of version " + llvm::Twine(version) +
                                    ", and this hmppc reads version " + llvm::Twine(formatVersion));
  return !diagnostics.hasErrors();
}

} // namespace

std::vector<ScheduleEntry> parseScheduleFile(const std::string &path, StringRef text,
                                             Diagnostics &diagnostics) {
  Location location{std::make_shared<const std::string>(path), 1, 1};
  text.consume_front("\xEF\xBB\xBF");
  const auto [heading, body] = text.split('\n');
  if (!checkHeading(heading, location, diagnostics))
    return {};

  std::vector<ScheduleEntry> entries;
  for (const StringRef line : llvm::split(body, '\n')) {
    ++location.line;
    StringRef rest = line.trim();
    if (rest.empty() || rest.starts_with("#") || rest == heading.trim())
      continue;
    ScheduleEntry entry{location};
    if (llvm::Error error = parseEntry(rest, entry)) {
      const auto column = static_cast<unsigned>(rest.data() - line.data() + 1);
      diagnostics.error({location.file, location.line, column}, llvm::toString(std::move(error)));
      continue;
    }
    // So that files can be joined, the later of two entries holds.
    std::erase_if(entries, [&](const ScheduleEntry &earlier) {
      return std::tie(earlier.codelet, earlier.target, earlier.card, earlier.sizeClass) ==
             std::tie(entry.codelet, entry.target, entry.card, entry.sizeClass);
    });
    entries.push_back(std::move(entry));
  }
  return entries;
}

} // namespace hmppc::driver
