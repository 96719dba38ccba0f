#pragma once

#include "core/Report.h"
#include "hmpp/directives.h"

#include <cstddef>
#include <vector>

// What a directive asks of a device. A plan is made where the directive stands and holds all that
// it needs, so it can be carried out later, on another thread, or again on another device.

namespace hmpprt {

/// What one directive does with one array.
struct ArrayPlan {
  int slot = 0; ///< Names the buffer within its workspace.
  const char *name = nullptr;
  void *host = nullptr;
  std::size_t bytes = 0;    ///< Moved, if it is moved.
  std::size_t capacity = 0; ///< The buffer must hold this much; at least `bytes`.
  bool uploads = false;
  bool downloads = false;
};

struct ArgumentPlan {
  ArrayPlan array;
  bool hasBuffer = false;
  /// Host memory stands for it in this call: the user has not taken charge of its upload.
  bool isAutomatic = false;
  bool isSized = true;
  bool isRead = false;
  bool isWritten = false;
  bool isOverwritten = false;
  std::vector<std::byte> scalar;
};

struct CallPlan {
  const hmpprt_codelet *codelet = nullptr;
  std::vector<ArgumentPlan> arguments; ///< Formal, then hidden.
  void *result = nullptr;

  /// What an entry or the original takes, given where each array is. Points into both.
  std::vector<void *> values(std::vector<void *> &addresses) {
    std::vector<void *> pointers;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      pointers.push_back(codelet->parameters[i].is_array ? static_cast<void *>(&addresses[i])
                                                         : arguments[i].scalar.data());
    return pointers;
  }
};

} // namespace hmpprt
