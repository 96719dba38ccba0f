#pragma once

#include <cstddef>
#include <vector>

namespace hmppemu {

/// One thread's asynchronous copies. A target holds poison until its copy is awaited.
class Copies {
public:
  void start(void *to, const void *from, std::size_t bytes);
  void commit() { ++committedGroups; }

  /// Completes all the committed groups but the latest `pending`.
  void await(long pending);

  void forget() { started.clear(); }

private:
  struct Copy {
    void *to;
    const void *from;
    std::size_t bytes;
    long group;
  };

  std::vector<Copy> started;
  long committedGroups = 0;
};

} // namespace hmppemu
