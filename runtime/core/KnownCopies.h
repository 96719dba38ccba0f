#pragma once

#include "core/Plan.h"

namespace hmpprt {

/// Names a run of one thread's code in which only directives change host arrays. 0 outside any.
using Stretch = std::uint64_t;

void beginStretch();
Stretch stretchOf(const hmpprt_directive &directive);

/// Which buffers are sure to equal host memory, so that `transfer=auto` can skip an upload.
class KnownCopies {
public:
  bool holds(const ArgumentPlan &argument, Span span, Stretch stretch) const;

  /// Every plan passes through here, in program order.
  void update(const Plan &plan, Stretch stretch);

  void forgetBuffer(const Buffer *buffer);
  void forgetHost(Span addresses);
  void forgetAll() { copies.clear(); }

private:
  struct Copy {
    const Buffer *buffer;
    const std::byte *host;
    Span span;
    Stretch stretch;
  };

  std::vector<Copy> copies; ///< At most one for a buffer.
};

KnownCopies &knownCopies();

} // namespace hmpprt
