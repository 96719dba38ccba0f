#pragma once

#include "core/Slot.h"

#include <deque>
#include <map>

namespace hmpprt {

struct Owner;

/// A buffer that belongs to a range of host memory, whoever uses it.
struct Mirror {
  Span whole() const { return firstBytes(bytes); }

  std::byte *host;
  std::size_t bytes;
  long elementBytes;
  const char *name;
  std::string subject; ///< How messages speak of it.
  const Owner *maker;
  Placement home; ///< Where it was last asked for.
  hmpprt_shape shape = {};
  bool isPinned = false;
  Contents contents;
};

/// All mirrors, by host address. No two overlap.
class Mirrors {
public:
  /// The one that holds this byte, or that starts here.
  Mirror *find(const std::byte *host);

  /// Keeps one that covers just this memory, and drops others that overlap it: the program has
  /// reused theirs.
  Mirror &add(Mirror mirror);

  std::shared_ptr<Buffer> drop(Mirror &mirror, Ending ending);

  template <class Predicate> std::vector<Mirror *> findAll(Predicate isWanted) {
    std::vector<Mirror *> found;
    for (auto &[address, mirror] : byAddress)
      if (isWanted(mirror))
        found.push_back(&mirror);
    return found;
  }

  [[noreturn]] void stopMissing(Position position, const std::string &subject,
                                const std::byte *host) const;

private:
  struct Dropped {
    Span addresses;
    Ending ending;
  };

  std::map<long, Mirror> byAddress;
  std::deque<Dropped> dropped; ///< The latest few, the latest first.
};

Mirrors &mirrors();

} // namespace hmpprt
