#include "hip/Api.h"

#include "core/Loader.h"

namespace hmpprt::hip {
namespace {

Api load() {
  const DriverLibrary library("HIP runtime", {"libamdhip64.so.7", "libamdhip64.so.6",
                                              "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"});
  Api result;
#define HMPPRT_RESOLVE(name, ...) library.resolve(#name, result.name.unchecked);
  HMPPRT_HIP_FUNCTIONS(HMPPRT_RESOLVE)
#undef HMPPRT_RESOLVE
  library.resolve("hipGetErrorName", result.hipGetErrorName);
  return result;
}

} // namespace

const Api &api() {
  static const Api instance = load();
  return instance;
}

void check(Status status, const char *function) {
  if (status != Success)
    throw DeviceError(text(function, " gave ", api().hipGetErrorName(status)));
}

} // namespace hmpprt::hip
