#include "cuda/Driver.h"

#include "core/Device.h"

#include <dlfcn.h>

namespace hmpprt::cuda {
namespace {

template <class Address> void resolve(void *library, const char *symbol, Address &address) {
  address = reinterpret_cast<Address>(dlsym(library, symbol));
  if (!address)
    throw DeviceError(text("the CUDA driver has no ", symbol));
}

Driver load() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    throw DeviceAbsent(text("no CUDA driver (", dlerror(), ")"));
  Driver result;
#define HMPPRT_RESOLVE(name, suffix, ...) resolve(library, #name suffix, result.name.address);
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
