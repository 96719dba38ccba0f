#include "Sections.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::report {
namespace {

constexpr double labelWidth = 80;
constexpr double trackWidth = 1000;
constexpr double trackHeight = 24;
constexpr int ticks = 4;
constexpr std::array categories = {"kernel", "upload", "download", "host"};

std::string number(double value) {
  return llvm::formatv("{0:f1}", value);
}

/// Events that are too close to tell apart.
struct Bar {
  const Event *first;
  double end;
  int64_t count = 1;
};

std::vector<Bar> barsOf(const Profile &profile, llvm::StringRef category, double pixel) {
  std::vector<Bar> bars;
  for (const Event &event : profile.events) {
    if (event.category != category)
      continue;
    const double end = event.start + event.duration;
    if (bars.empty() || event.start > bars.back().first->start + pixel) {
      bars.push_back({&event, end});
    } else {
      bars.back().end = std::max(bars.back().end, end);
      ++bars.back().count;
    }
  }
  return bars;
}

Html label(const std::string &text, double x, double y, const char *anchor) {
  return tag("text", text, {{"x", number(x)}, {"y", number(y + 16)}, {"text-anchor", anchor}});
}

Html drawing(const Profile &profile) {
  const double origin = profile.events.front().start;
  double length = 1;
  for (const Event &event : profile.events)
    length = std::max(length, event.start + event.duration - origin);
  const double pixel = length / trackWidth;

  Html shapes;
  double y = 0;
  for (const char *category : categories) {
    shapes += label(category, 0, y, "start");
    for (const Bar &bar : barsOf(profile, category, pixel)) {
      const double time = bar.end - bar.first->start;
      const std::string others =
          bar.count > 1 ? llvm::formatv(" and {0} more", bar.count - 1).str() : "";
      shapes += tag("rect", tag("title", bar.first->name + others + ": " + duration(time)),
                    {{"class", category},
                     {"x", number(labelWidth + (bar.first->start - origin) / pixel)},
                     {"y", number(y + 2)},
                     {"width", number(std::max(time / pixel, 1.0))},
                     {"height", number(trackHeight - 4)}});
    }
    y += trackHeight;
  }
  for (int tick = 0; tick <= ticks; ++tick)
    shapes += label(duration(length * tick / ticks), labelWidth + trackWidth * tick / ticks, y,
                    tick == 0       ? "start"
                    : tick == ticks ? "end"
                                    : "middle");
  return tag(
      "svg", shapes,
      {{"viewBox", llvm::formatv("0 0 {0} {1}", labelWidth + trackWidth + 1, y + trackHeight)},
       {"role", "img"},
       {"aria-label", "Kernels and transfers over time"}});
}

Html totals(const Profile &profile) {
  std::vector<Row> rows;
  for (const char *category : categories) {
    int64_t count = 0;
    double time = 0;
    double bytes = 0;
    for (const Event &event : profile.events) {
      if (event.category != category)
        continue;
      ++count;
      time += event.duration;
      bytes += event.bytes;
    }
    const bool moves = bytes > 0 && time > 0;
    rows.push_back({category, std::to_string(count), duration(time),
                    moves ? withPrefix(bytes, "B") : "",
                    moves ? withPrefix(bytes / time * 1e6, "B/s") : ""});
  }
  return table({"Activity", "Times", "In all", "Moved", "Rate"}, rows);
}

} // namespace

Html timeline(const Profile &profile) {
  if (profile.events.empty())
    return tag("p", "The profile has no events.");
  return drawing(profile) + totals(profile);
}

} // namespace hmppc::report
