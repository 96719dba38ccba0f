#pragma once

#include "core/Report.h"
#include "core/Span.h"
#include "hmpp/directives.h"

#include <optional>
#include <span>

namespace hmpprt {

/// In bytes, if it is known.
using Size = std::optional<std::size_t>;

template <class Value, class... Rest>
std::optional<Value> firstOf(const std::optional<Value> &first, const Rest &...rest) {
  if constexpr (sizeof...(rest) > 0)
    return first ? first : firstOf<Value>(rest...);
  else
    return first;
}

/// All that one directive says of one argument.
struct Clauses {
  /// A later clause wins.
  void add(const hmpprt_argument &argument, const char *name, long elementBytes);
  /// What a member takes from a clause on something that holds it.
  void inherit(const hmpprt_argument &holder, const hmpprt_parameter &member);

  Position position;
  bool isListed = false;
  bool isListedByName = false; ///< Rather than by `*`.
  int flags = 0;
  hmpprt_io io = HMPPRT_IO_UNSET;
  hmpprt_transfer transfer = HMPPRT_TRANSFER_UNSET;
  std::optional<std::byte *> statedAddress;
  std::optional<std::byte *> inferredAddress;
  Size statedBytes;
  Size inferredBytes;
  const hmpprt_shape *shape = nullptr;
  std::span<const hmpprt_range> section;
};

/// What `describe` tells of an array at one call, in bytes from the argument's address.
struct Extent {
  Extent(Position position, const hmpprt_parameter &parameter, const hmpprt_extent &extent);

  Span touched() const { return hull(read, written); }

  Size declared;
  const hmpprt_shape &shape;
  bool hasFootprint;
  Span read; ///< With no footprint, this and the next are everything or nothing.
  Span written;
  Span owned;
  Span filled;
};

/// What `describe` starts from.
inline constexpr hmpprt_extent UnknownExtent = {HMPPRT_UNKNOWN_SIZE, {}, 0, {}, {}, {}, {}, 0};

/// A negative count is 0. Stops if no memory could be that large.
std::size_t bytesOf(Position position, const char *name, long elementBytes, long elements);

inline std::byte *asBytes(const volatile void *address) {
  return static_cast<std::byte *>(const_cast<void *>(address));
}

bool isWildcard(const hmpprt_selector &selector);

/// For messages.
std::string spell(const hmpprt_selector &selector);

/// Whatever its scope is.
bool names(const hmpprt_selector &selector, const char *name, int index);

} // namespace hmpprt
