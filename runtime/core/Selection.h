#pragma once

#include "core/Registry.h"

namespace hmpprt {

/// Something that a directive other than a callsite speaks of, and all that it says of it.
struct Selected {
  /// Of data[...] too.
  bool isMirror() const { return !argument || argument->isMirror(clauses); }

  Argument *argument; ///< Null for data[...].
  Label *label;       ///< Null for that, and for a resident.
  const char *name;
  long elementBytes;
  Clauses clauses;
  /// The formals of the coming call, as far as they are known. May be null.
  void *const *values = nullptr;
  std::optional<std::byte *> holder = std::nullopt;        ///< Of a member: where its holder is.
  std::unique_ptr<hmpprt_extent> residentExtent = nullptr; ///< The clauses may point into it.
};

enum class Coverage {
  Buffers,   ///< What the directive names, each buffer once.
  Everything ///< Every argument in its scope, unless it names only data[...].
};

/// Stops at a name or an index that matches nothing.
std::vector<Selected> select(const hmpprt_directive &directive, const Scope &scope,
                             Coverage coverage);

bool namesOnlyData(const hmpprt_directive &directive);

} // namespace hmpprt
