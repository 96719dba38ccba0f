#pragma once

#include "hmpp/code.h"

#include <algorithm>
#include <cstddef>

namespace hmpprt {

/// Calls `copy(offset in constant memory, source, bytes)` for each array that the launch reads from
/// constant memory, and returns the arguments that are the kernel's parameters.
template <class Copy>
void **loadConstants(const hmpprt_kernel &kernel, void **arguments, Copy copy) {
  for (int number = 0; number < kernel.constant_count; ++number) {
    const auto &constant = *static_cast<const hmpprt_constant *>(arguments[number]);
    long first = std::max(constant.buffer_start, 0L);
    long end = std::min(constant.buffer_bytes, constant.bytes);
    if (first < end)
      copy(constant.offset + first, static_cast<const char *>(constant.array) + first,
           static_cast<std::size_t>(end - first));
  }
  return arguments + kernel.constant_count;
}

} // namespace hmpprt
