#pragma once

#include "core/Device.h"

// The little of HIP that the runtime uses, so that it builds with no ROCm. A test compares it with
// hip_runtime_api.h.

// NOLINTBEGIN(readability-identifier-naming)
struct ihipEvent_t;
struct ihipModule_t;
struct ihipModuleSymbol_t;
struct ihipStream_t;
// NOLINTEND(readability-identifier-naming)

namespace hmpprt::hip {

using Status = int;
using Size = std::size_t;
using EventId = ihipEvent_t *;
using Function = ihipModuleSymbol_t *;
using Module = ihipModule_t *;
using Stream = ihipStream_t *;

constexpr Status Success = 0;
constexpr Status ErrorOutOfMemory = 2;
constexpr unsigned StreamNonBlocking = 1;

enum class Copy { ToDevice = 1, ToHost = 2, WithinDevice = 3 };

/// X(name, parameters...)
#define HMPPRT_HIP_FUNCTIONS(X)                                                                    \
  X(hipGetDeviceCount, int *)                                                                      \
  X(hipDeviceGetName, char *, int, int)                                                            \
  X(hipGetDevice, int *)                                                                           \
  X(hipSetDevice, int)                                                                             \
  X(hipMemGetInfo, Size *, Size *)                                                                 \
  X(hipMalloc, void **, Size)                                                                      \
  X(hipFree, void *)                                                                               \
  X(hipStreamCreateWithFlags, Stream *, unsigned)                                                  \
  X(hipStreamSynchronize, Stream)                                                                  \
  X(hipStreamDestroy, Stream)                                                                      \
  X(hipMemcpyAsync, void *, const void *, Size, Copy, Stream)                                      \
  X(hipMemcpy2DAsync, void *, Size, const void *, Size, Size, Size, Copy, Stream)                  \
  X(hipMemsetAsync, void *, int, Size, Stream)                                                     \
  X(hipModuleLoadData, Module *, const void *)                                                     \
  X(hipModuleGetFunction, Function *, Module, const char *)                                        \
  X(hipModuleGetGlobal, void **, Size *, Module, const char *)                                     \
  X(hipModuleLaunchKernel, Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,   \
    unsigned, Stream, void **, void **)                                                            \
  X(hipEventCreate, EventId *)                                                                     \
  X(hipEventRecord, EventId, Stream)                                                               \
  X(hipEventElapsedTime, float *, EventId, EventId)                                                \
  X(hipEventDestroy, EventId)

/// Throws `DeviceError` unless the call succeeded.
void check(Status status, const char *function);

/// An entry point whose every call is checked.
template <class... Parameters> struct Checked {
  const char *name;
  Status (*unchecked)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const { check(unchecked(arguments...), name); }
};

struct Api {
#define HMPPRT_DECLARE(name, ...) Checked<__VA_ARGS__> name{#name};
  HMPPRT_HIP_FUNCTIONS(HMPPRT_DECLARE)
#undef HMPPRT_DECLARE
  const char *(*hipGetErrorName)(Status) = nullptr;
};

/// Throws if the machine has no HIP.
const Api &api();

/// While it lives the thread is on our card; it then has the one that the program had set.
class OnCard {
public:
  explicit OnCard(int ordinal) : calls(api()) {
    calls.hipGetDevice(&former);
    calls.hipSetDevice(ordinal);
  }
  OnCard(const OnCard &) = delete;
  OnCard &operator=(const OnCard &) = delete;
  ~OnCard() { calls.hipSetDevice.unchecked(former); }

private:
  const Api &calls;
  int former = 0;
};

} // namespace hmpprt::hip
