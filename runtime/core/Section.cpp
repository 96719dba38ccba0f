#include "core/Section.h"

namespace hmpprt {
namespace {

std::string spellSection(std::vector<hmpprt_range> section, bool isFortran) {
  if (isFortran)
    std::ranges::reverse(section);
  std::string result;
  for (const hmpprt_range &range : section)
    result += text(result.empty() ? "" : ", ", range.first, ":", range.last,
                   range.step == 1 ? "" : text(":", range.step));
  return text("{", result, "}");
}

void repeat(Layout &layout, std::size_t count, std::size_t stride) {
  if (count == 1)
    return;
  if (layout.isContiguous() && stride == layout.runBytes)
    layout.runBytes *= count;
  else if (!layout.isContiguous() &&
           stride == layout.repeats.back().count * layout.repeats.back().stride)
    layout.repeats.back().count *= count;
  else
    layout.repeats.push_back({count, stride});
}

class SectionPlacer {
public:
  SectionPlacer(const Clauses &clauses, const SectionedArray &array)
      : position(clauses.position), section(clauses.section), array(array) {}

  Move place() const {
    for (const hmpprt_range &range : section)
      if (range.step < 1)
        refuse(text("has a step of ", range.step, "; it must be positive"));
    if (std::ranges::any_of(section, [](const auto &range) { return range.last < range.first; }))
      return Move(Span());

    const hmpprt_shape *shape = findShape();
    Layout layout = {static_cast<std::size_t>(array.elementBytes), {}};
    long first = 0;
    long pitch = array.elementBytes;
    for (int dimension = section.size() - 1; dimension >= 0; --dimension) {
      long origin = originOf(dimension);
      hmpprt_range range = section[dimension];
      range.first -= origin;
      range.last -= origin;
      long extent = extentOf(shape, dimension, pitch);
      long number = isFortran() ? section.size() - dimension : dimension + 1;
      if (range.first < 0)
        refuse(text("is out of bounds: dimension ", number, " starts at ", origin));
      long steps = (range.last - range.first) / range.step;
      if (range.first + steps * range.step >= extent)
        refuse(text("is out of bounds: dimension ", number, " has ", extent, " elements"));
      repeat(layout, steps + 1, steps > 0 ? range.step * pitch : 0);
      first += range.first * pitch;
      pitch *= extent;
    }
    Move move(first, layout);
    if (array.bytes && !firstBytes(*array.bytes).contains(move.span))
      refuse(text("is out of bounds: there are ", *array.bytes / array.elementBytes, " elements"));
    return move;
  }

private:
  [[noreturn]] void refuse(const std::string &why) const {
    stop(position, text("the section ", spellSection({section.begin(), section.end()}, isFortran()),
                        " of ", array.subject, " ", why));
  }

  bool isFortran() const {
    return std::ranges::any_of(
        array.shapes, [](const hmpprt_shape *shape) { return shape && shape->origin_count > 0; });
  }

  long originOf(int dimension) const {
    for (const hmpprt_shape *shape : array.shapes)
      if (shape && shape->origin_count == static_cast<int>(section.size()) &&
          shape->origins[dimension] != HMPPRT_UNKNOWN_ORIGIN)
        return shape->origins[dimension];
    if (isFortran())
      refuse("counts from lower bounds that are not known here; add `of {lo:hi, ...}`");
    return 0;
  }

  const hmpprt_shape *findShape() const {
    for (const hmpprt_shape *shape : array.shapes)
      if (shape && shape->rank == static_cast<int>(section.size()))
        return shape;
    if (section.size() > 1)
      refuse(text("has ", section.size(),
                  " dimensions, whose extents are not known here; add `of {...}`"));
    return nullptr;
  }

  long extentOf(const hmpprt_shape *shape, int dimension, long pitch) const {
    long largest = Everything.end / pitch;
    // A stated size may exceed a flat declarator's, and is checked at the end.
    if (!shape || (section.size() == 1 && array.bytes))
      return largest;
    long extent = shape->extents[dimension];
    // The shape may be that of a call which used only the first rows.
    if (dimension == 0 && array.bytes && extent != HMPPRT_UNKNOWN_SIZE && pitch > 0)
      extent = std::max<long>(extent, *array.bytes / pitch);
    return dimension == 0 && extent == HMPPRT_UNKNOWN_SIZE ? largest
                                                           : std::clamp(extent, 0L, largest);
  }

  Position position;
  std::span<const hmpprt_range> section;
  const SectionedArray &array;
};

} // namespace

Move placeSection(const Clauses &clauses, const SectionedArray &array) {
  return SectionPlacer(clauses, array).place();
}

} // namespace hmpprt
