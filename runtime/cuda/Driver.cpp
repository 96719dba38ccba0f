#include "cuda/Driver.h"

#include "core/Loader.h"

namespace hmpprt::cuda {
namespace {

Driver load() {
  const DriverLibrary library("CUDA driver", {"libcuda.so.1"});
  Driver result;
#define HMPPRT_RESOLVE(name, suffix, ...) library.resolve(#name suffix, result.name.address);
  HMPPRT_CUDA_FUNCTIONS(HMPPRT_RESOLVE)
#undef HMPPRT_RESOLVE
  return result;
}

std::string describe(Result result, const char *function) {
  const char *name = nullptr;
  bool isNamed = driver().cuGetErrorName.address(result, &name) == Success;
  return text(function, " gave ", isNamed ? name : text("error ", result));
}

} // namespace

const Driver &driver() {
  static const Driver instance = load();
  return instance;
}

void check(Result result, const char *function) {
  if (result == ErrorNoDevice || result == ErrorStubLibrary)
    throw DeviceAbsent(describe(result, function));
  if (result != Success)
    throw DeviceError(describe(result, function));
}

void note(Result result, const char *function) {
  if (result != Success)
    log({}, text(describe(result, function), "; carrying on"));
}

} // namespace hmpprt::cuda
