#include "porting/Values.h"

#include "core/Report.h"
#include "core/Settings.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace hmpprt {
namespace {

constexpr double SingleTolerance = 1e-3;
constexpr double DoubleTolerance = 1e-6;
constexpr long SamplesForMedian = 1000;

/// A number within an element.
struct Leaf {
  std::string path;
  hmpprt_kind kind;
  long firstBit;
  long bits;

  double floatingIn(const std::byte *element) const {
    float single = 0;
    double wide = 0;
    std::memcpy(bits == 32 ? static_cast<void *>(&single) : &wide, element + firstBit / 8,
                bits / 8);
    return bits == 32 ? single : wide;
  }

  std::uint64_t integerIn(const std::byte *element) const {
    std::uint64_t value = 0;
    if (firstBit % 8 == 0 && bits % 8 == 0)
      std::memcpy(&value, element + firstBit / 8, bits / 8);
    else
      for (long bit = firstBit + bits; bit-- > firstBit;)
        value = value << 1 | std::to_integer<unsigned>(element[bit / 8] >> bit % 8) % 2;
    return value;
  }

  std::string spell(const std::byte *element) const {
    if (kind == HMPPRT_FLOATING)
      return decimal(floatingIn(element), bits == 32 ? 9 : 17);
    const std::uint64_t value = integerIn(element);
    return kind == HMPPRT_SIGNED
               ? text(static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits))
               : text(value);
  }
};

void addLeaves(const hmpprt_field &field, const std::string &holder, long start,
               std::vector<Leaf> &leaves) {
  for (long each = 0; each < field.count; ++each) {
    const std::string path = text(holder, *field.name ? "." : "", field.name,
                                  field.count > 1 ? text("[", each, "]") : "");
    const long first = start + field.first_bit + each * field.bits;
    for (const hmpprt_field *member = field.members; member && member->name; ++member)
      addLeaves(*member, path, first, leaves);
    for (long done = 0; field.kind != HMPPRT_RECORD && done < field.bits; done += 64)
      leaves.push_back({path, field.kind, first + done, std::min(field.bits - done, 64L)});
  }
}

std::vector<Leaf> leavesOf(const hmpprt_field &type) {
  std::vector<Leaf> leaves;
  addLeaves(type, "", 0, leaves);
  return leaves;
}

/// Of those that are finite and not zero.
double medianMagnitude(const Leaf &leaf, const std::byte *elements, long count, long size) {
  std::vector<double> magnitudes;
  // An even step might stay in one column.
  for (long at = 0; at < count; at += (count / SamplesForMedian) | 1)
    if (double value = std::abs(leaf.floatingIn(elements + at * size)); std::isnormal(value))
      magnitudes.push_back(value);
  std::ranges::sort(magnitudes);
  return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

/// The lesser of the two beside an element.
double neighbouringMagnitude(const Leaf &leaf, const std::byte *element, long size) {
  const double least = std::min(std::abs(leaf.floatingIn(element - size)),
                                std::abs(leaf.floatingIn(element + size)));
  return std::isfinite(least) ? least : 0;
}

/// 0 if they are equal; infinite if they have no share to differ by.
double distance(const Leaf &leaf, const std::byte *expected, const std::byte *found, double scale) {
  if (leaf.kind != HMPPRT_FLOATING)
    return leaf.integerIn(expected) == leaf.integerIn(found) ? 0 : HUGE_VAL;
  const double one = leaf.floatingIn(expected);
  const double other = leaf.floatingIn(found);
  if (one == other || (std::isnan(one) && std::isnan(other)))
    return 0;
  if (!std::isfinite(one) || !std::isfinite(other))
    return HUGE_VAL;
  return std::abs(one - other) / std::max(std::abs(one), scale);
}

/// About the most by which two orders of summing these values differ.
double roundingOfSum(const hmpprt_field &type, const Bytes &values) {
  constexpr double margin = 4;
  const std::size_t size = type.bits / 8;
  double rounding = 0;
  for (const Leaf &leaf : leavesOf(type))
    for (std::size_t at = 0; leaf.kind == HMPPRT_FLOATING && at + size <= values.size(); at += size)
      if (const double value = leaf.floatingIn(&values[at]); std::isfinite(value))
        rounding += std::abs(value) * (leaf.bits == 32 ? FLT_EPSILON : DBL_EPSILON);
  return margin * rounding;
}

bool hasSingles(const hmpprt_field &field) {
  bool found = field.kind == HMPPRT_FLOATING && field.bits == 32;
  for (const hmpprt_field *member = field.members; member && member->name; ++member)
    found |= hasSingles(*member);
  return found;
}

} // namespace

bool isResultOf(const hmpprt_codelet &codelet, std::size_t index) {
  return index == std::size_t(codelet.formal_count) + codelet.hidden_count;
}

const hmpprt_data *dataOf(const hmpprt_codelet &codelet, std::size_t index) {
  const hmpprt_code &code = *codelet.code;
  if (!code.data)
    return nullptr;
  if (isResultOf(codelet, index))
    return &code.data[code.parameter_count];
  return index < std::size_t(code.parameter_count) ? &code.data[index] : nullptr;
}

hmpprt_field elementOf(const hmpprt_codelet &codelet, std::size_t index) {
  const bool isResult = isResultOf(codelet, index);
  const long bits = 8 * (isResult ? codelet.result_bytes : codelet.parameters[index].element_bytes);
  const hmpprt_data *data = dataOf(codelet, index);
  // A struct that holds pointers reaches the body in pieces.
  if (data && data->element.bits == bits)
    return data->element;
  return {"", HMPPRT_UNSIGNED, 0, bits, 1, nullptr};
}

std::string spellValue(const hmpprt_field &type, const std::byte *element) {
  const std::vector<Leaf> leaves = leavesOf(type);
  return leaves.empty() ? "{}" : leaves.front().spell(element);
}

std::string spellElement(const std::string &name, const hmpprt_shape &shape, long element) {
  const bool isFortran = shape.origin_count > 0;
  std::string subscripts;
  for (int dimension = std::max(shape.rank, 1); dimension-- > 0;) {
    const long extent = dimension > 0 ? shape.extents[dimension] : 0;
    const long subscript = extent > 0 ? element % extent : element;
    element = extent > 0 ? element / extent : 0;
    if (isFortran)
      subscripts += text(subscripts.empty() ? "(" : ",", subscript + shape.origins[dimension]);
    else
      subscripts.insert(0, text("[", subscript, "]"));
  }
  return text(name, subscripts, isFortran ? ")" : "");
}

double toleranceOf(const hmpprt_codelet &codelet) {
  bool isSingle = codelet.code->has_singles;
  for (int index = 0; index <= codelet.formal_count + codelet.hidden_count; ++index)
    isSingle |= hasSingles(elementOf(codelet, index));
  return settings().tolerance.value_or(isSingle ? SingleTolerance : DoubleTolerance);
}

std::optional<Difference> compare(const hmpprt_field &type, std::span<const std::byte> expected,
                                  std::span<const std::byte> found, double tolerance,
                                  double noise) {
  if (expected.empty() || std::memcmp(expected.data(), found.data(), expected.size()) == 0)
    return std::nullopt;
  const long size = type.bits / 8;
  const long count = std::ssize(expected) / size;
  const std::vector<Leaf> leaves = leavesOf(type);
  std::vector<double> scales(leaves.size());
  for (std::size_t i = 0; i < leaves.size(); ++i)
    if (leaves[i].kind == HMPPRT_FLOATING)
      scales[i] = medianMagnitude(leaves[i], expected.data(), count, size);

  std::optional<Difference> first;
  for (long at = 0; at < count; ++at) {
    const std::byte *one = &expected[at * size];
    const std::byte *other = &found[at * size];
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      double scale = scales[i];
      if (leaves[i].kind == HMPPRT_FLOATING && at > 0 && at + 1 < count)
        scale = std::max(scale, neighbouringMagnitude(leaves[i], one, size));
      const double share = distance(leaves[i], one, other, scale);
      if (share <= tolerance ||
          (leaves[i].kind == HMPPRT_FLOATING &&
           std::abs(leaves[i].floatingIn(one) - leaves[i].floatingIn(other)) <= noise))
        continue;
      if (!first)
        first = {at, leaves[i].path, leaves[i].spell(one), leaves[i].spell(other),
                 std::isfinite(share) ? share : 0};
      ++first->count;
      break;
    }
  }
  return first;
}

std::optional<Difference> compareResults(const hmpprt_codelet &codelet, std::size_t index,
                                         const Bytes &expected, const Bytes &found,
                                         const InputOf &inputOf) {
  constexpr long fewValues = 4;
  const hmpprt_field type = elementOf(codelet, index);
  const double tolerance = toleranceOf(codelet);
  std::optional<Difference> difference = compare(type, expected, found, tolerance);
  if (!difference || settings().tolerance || 8 * std::ssize(expected) > fewValues * type.bits)
    return difference;
  double noise = 0;
  for (int other = 0; other < codelet.formal_count + codelet.hidden_count; ++other)
    noise = std::max(noise, roundingOfSum(elementOf(codelet, other), inputOf(other)));
  return compare(type, expected, found, tolerance, noise);
}

} // namespace hmpprt
