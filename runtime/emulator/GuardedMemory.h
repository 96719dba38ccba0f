#pragma once

#include <cstddef>

namespace hmppemu {

/// Reads as a NaN in every floating type, and as -1 in integers.
constexpr unsigned char Poison = 0xff;

/// Zeroed memory between two inaccessible zones. One end touches its zone; the rest of the page at
/// the other end holds poison.
class GuardedMemory {
public:
  enum class TightEnd { Low, High };

  /// Throws `DeviceError` if there is no memory.
  GuardedMemory(std::size_t bytes, TightEnd tightEnd);
  GuardedMemory(const GuardedMemory &) = delete;
  GuardedMemory &operator=(const GuardedMemory &) = delete;
  ~GuardedMemory();

  unsigned char *data() const { return begin; }
  std::size_t size() const { return bytes; }

  /// Whether the address is in the memory or its zones.
  bool isNear(const void *address) const;

  bool holds(const void *address, std::size_t length) const;

  /// An address outside the memory that has been written.
  const void *findStrayWrite() const;

private:
  std::size_t bytes;
  std::size_t slackBytes;
  unsigned char *mapping;
  unsigned char *begin;
  unsigned char *slack;
};

} // namespace hmppemu
