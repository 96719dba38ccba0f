#pragma once

#include "hmpp/directives.h"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Compares and spells the values of a codelet's parameters.

namespace hmpprt {

using Bytes = std::vector<std::byte>;

/// The result's index follows those of the parameters.
bool isResultOf(const hmpprt_codelet &codelet, std::size_t index);

/// Of a parameter or the result. Null if the compiler has said nothing of it.
const hmpprt_data *dataOf(const hmpprt_codelet &codelet, std::size_t index);

/// Of a parameter or the result.
hmpprt_field elementOf(const hmpprt_codelet &codelet, std::size_t index);

/// The first number in the element, if it has several.
std::string spellValue(const hmpprt_field &type, const std::byte *element);

/// `a[3][4]`, or Fortran's `a(5,4)`.
std::string spellElement(const std::string &name, const hmpprt_shape &shape, long element);

/// The share by which floating values of this codelet may differ.
double toleranceOf(const hmpprt_codelet &codelet);

struct Difference {
  long element = 0;   ///< The first that differs,
  std::string member; ///< and where in it: `.x`, or nothing.
  std::string expected;
  std::string found;
  double share = 0; ///< By which they differ, if they are floating and finite.
  long count = 0;   ///< Of the elements that differ.
};

/// Integers must be equal, and NaN equals NaN. Other floating values may differ by `tolerance`
/// times the largest of three magnitudes: the expected one's, its lesser neighbour's, and the
/// median of its like. A value that has cancelled keeps the error of its terms. They may always
/// differ by `noise`.
std::optional<Difference> compare(const hmpprt_field &type, std::span<const std::byte> expected,
                                  std::span<const std::byte> found, double tolerance,
                                  double noise = 0);

/// What a call has read of the parameter at this index.
using InputOf = std::function<Bytes(std::size_t)>;

/// The same with the codelet's tolerance, for the parameter or result at `index`. Too few values to
/// have a median may be sums that cancel, so they may also differ by the rounding of a sum of an
/// input.
std::optional<Difference> compareResults(const hmpprt_codelet &codelet, std::size_t index,
                                         const Bytes &expected, const Bytes &found,
                                         const InputOf &inputOf);

} // namespace hmpprt
