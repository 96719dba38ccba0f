#pragma once

#include <cstddef>
#include <sys/uio.h>
#include <vector>

namespace hmpprt {

inline constexpr long PageBytes = 4096;

/// Reads host memory that may not be the program's, many pieces to a system call. A page that
/// cannot be read gives zeros. Where the system has no such call, it reads as the program would.
class SafeReads {
public:
  void add(void *to, const void *from, std::size_t bytes);
  /// Only now is all that was added sure to be there. False if a page could not be read.
  bool finish();

private:
  std::vector<iovec> targets;
  std::vector<iovec> sources;
  bool isComplete = true;
};

} // namespace hmpprt
