#include "core/Ranges.h"

#ifdef HMPPRT_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) static_cast<void>(name)
#define nvtxRangePop()
#endif

namespace hmpprt {

NamedRange::NamedRange(const char *name) {
  nvtxRangePushA(name);
}

NamedRange::~NamedRange() {
  nvtxRangePop();
}

} // namespace hmpprt
