#pragma once

#include "core/Clauses.h"
#include "core/Plan.h"

#include <initializer_list>

namespace hmpprt {

/// The array that a section is taken from.
struct SectionedArray {
  const std::string &subject;
  long elementBytes;
  Size bytes;
  /// The first whose rank is the section's places it. A section of rank 1 needs none.
  std::initializer_list<const hmpprt_shape *> shapes;
};

/// The one transfer that moves the clauses' section; its span is empty if the section is. Stops if
/// the section is out of bounds.
Move placeSection(const Clauses &clauses, const SectionedArray &array);

} // namespace hmpprt
