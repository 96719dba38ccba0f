#pragma once

#include <memory>
#include <string>

namespace hmppc {

/// A position in the user's source. Lines and columns count from 1; columns count bytes.
struct Location {
  std::shared_ptr<const std::string> file;
  unsigned line = 0;
  unsigned column = 0;

  bool isKnown() const { return file != nullptr; }
};

/// Of two locations in one file.
inline bool isSamePlace(const Location &left, const Location &right) {
  return left.line == right.line && left.column == right.column;
}

/// Something that the compiler will not do, in words for the user.
struct Refusal {
  Location location;
  std::string reason;
};

} // namespace hmppc
