#pragma once

#include "core/Span.h"

namespace hmpprt {

struct Operation;

/// The pending reads and writes of one buffer, or of the host's memory, that a new operation may
/// have to follow.
class Hazards {
public:
  /// Calls `follow` with earlier operations that conflict, or with one that follows them in turn.
  template <class Follow> void add(Operation *operation, Span span, bool isWrite, Follow follow) {
    auto meet = [&](std::vector<Entry> &entries) {
      std::erase_if(entries, [&](const Entry &entry) {
        if (entry.operation != operation && entry.span.overlaps(span))
          follow(*entry.operation);
        // Whatever would conflict with a covered entry will conflict with this write.
        return isWrite && span.contains(entry.span);
      });
    };
    meet(writes);
    if (isWrite)
      meet(reads);
    (isWrite ? writes : reads).push_back({operation, span});
  }

  void remove(const Operation *operation, bool isWrite) {
    std::erase_if(isWrite ? writes : reads,
                  [&](const Entry &entry) { return entry.operation == operation; });
  }

private:
  struct Entry {
    Operation *operation;
    Span span;
  };

  std::vector<Entry> reads;
  std::vector<Entry> writes;
};

} // namespace hmpprt
