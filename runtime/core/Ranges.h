#pragma once

namespace hmpprt {

/// Names what this thread does meanwhile in Nsight, if the runtime was built with NVTX's headers.
class NamedRange {
public:
  explicit NamedRange(const char *name);
  NamedRange(const NamedRange &) = delete;
  NamedRange &operator=(const NamedRange &) = delete;
  ~NamedRange();
};

} // namespace hmpprt
