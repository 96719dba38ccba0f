#include "opencl/Api.h"

#include "core/Loader.h"

namespace hmpprt::opencl {
namespace {

Api load() {
  const DriverLibrary library("OpenCL loader", {"libOpenCL.so.1"});
  Api result;
#define HMPPRT_RESOLVE(type, name, ...) library.resolve(#name, result.name.unchecked);
  HMPPRT_OPENCL_FUNCTIONS(HMPPRT_RESOLVE)
#undef HMPPRT_RESOLVE
  return result;
}

} // namespace

const Api &api() {
  static const Api instance = load();
  return instance;
}

void check(Status status, const char *function) {
  if (status == AllocationFailure)
    throw DeviceError(text(function, " found the device's memory full"));
  if (status != Success)
    throw DeviceError(text(function, " gave error ", status));
}

} // namespace hmpprt::opencl
