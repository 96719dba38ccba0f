#pragma once

#include "core/Report.h"
#include "hmpp/directives.h"

#include <optional>
#include <vector>

namespace hmpprt {

/// All that one directive says of one parameter.
struct Clauses {
  Position position;
  bool isMoved = false;
  bool isMovedByName = false; ///< Rather than by `*`.
  bool isPreloaded = false;
  hmpprt_io io = HMPPRT_IO_UNSET;
  hmpprt_transfer transfer = HMPPRT_TRANSFER_UNSET;
  std::optional<void *> statedAddress;
  std::optional<void *> inferredAddress;
  std::optional<std::size_t> statedBytes;
  std::optional<std::size_t> inferredBytes;
};

/// An element for each parameter. Stops at a name or an index that matches no formal.
std::vector<Clauses> gatherClauses(const hmpprt_directive &directive,
                                   const hmpprt_codelet &codelet);

/// A negative count is 0. Stops if no memory could be that large.
std::size_t bytesOf(Position position, const hmpprt_parameter &parameter, long elements);

} // namespace hmpprt
