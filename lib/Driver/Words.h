#pragma once

#include <string>
#include <vector>

namespace hmppc::driver {

/// A command line, or part of one. No shell ever reads it.
using Words = std::vector<std::string>;

inline Words &operator+=(Words &left, const Words &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

inline Words operator+(Words left, const Words &right) {
  left += right;
  return left;
}

} // namespace hmppc::driver
