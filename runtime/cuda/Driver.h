#pragma once

#include <cstddef>

// The little of CUDA's driver interface that the runtime uses, so that it builds with no toolkit.
// A test compares it with cuda.h.

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

namespace hmpprt::cuda {

using Result = int;
using Card = int;
using Pointer = unsigned long long;
using Context = CUctx_st *;
using Event = CUevent_st *;
using Function = CUfunc_st *;
using Module = CUmod_st *;
using Stream = CUstream_st *;

constexpr Result Success = 0;
constexpr Result ErrorStubLibrary = 34;
constexpr Result ErrorNoDevice = 100;
constexpr unsigned StreamNonBlocking = 1;

/// X(name, suffix of the symbol, parameters...)
#define HMPPRT_CUDA_FUNCTIONS(X)                                                                   \
  X(cuGetErrorName, "", Result, const char **)                                                     \
  X(cuInit, "", unsigned)                                                                          \
  X(cuDeviceGetCount, "", int *)                                                                   \
  X(cuDeviceGet, "", Card *, int)                                                                  \
  X(cuDevicePrimaryCtxRetain, "", Context *, Card)                                                 \
  X(cuCtxPushCurrent, "_v2", Context)                                                              \
  X(cuCtxPopCurrent, "_v2", Context *)                                                             \
  X(cuModuleLoadData, "", Module *, const void *)                                                  \
  X(cuModuleGetFunction, "", Function *, Module, const char *)                                     \
  X(cuStreamCreate, "", Stream *, unsigned)                                                        \
  X(cuStreamSynchronize, "", Stream)                                                               \
  X(cuStreamDestroy, "_v2", Stream)                                                                \
  X(cuMemAlloc, "_v2", Pointer *, std::size_t)                                                     \
  X(cuMemFree, "_v2", Pointer)                                                                     \
  X(cuMemsetD8Async, "", Pointer, unsigned char, std::size_t, Stream)                              \
  X(cuMemcpyHtoDAsync, "_v2", Pointer, const void *, std::size_t, Stream)                          \
  X(cuMemcpyDtoHAsync, "_v2", void *, Pointer, std::size_t, Stream)                                \
  X(cuMemcpyDtoDAsync, "_v2", Pointer, Pointer, std::size_t, Stream)                               \
  X(cuLaunchKernel, "", Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, Stream, void **, void **)                                                            \
  X(cuEventCreate, "", Event *, unsigned)                                                          \
  X(cuEventRecord, "", Event, Stream)                                                              \
  X(cuEventElapsedTime, "", float *, Event, Event)                                                 \
  X(cuEventDestroy, "_v2", Event)

/// Throws `DeviceError` unless the call succeeded.
void check(Result result, const char *function);

/// An entry point whose every call is checked.
template <class... Parameters> struct Checked {
  const char *name;
  Result (*address)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const { check(address(arguments...), name); }
};

struct Driver {
#define HMPPRT_DECLARE(name, suffix, ...) Checked<__VA_ARGS__> name{#name};
  HMPPRT_CUDA_FUNCTIONS(HMPPRT_DECLARE)
#undef HMPPRT_DECLARE
};

/// The entry points of libcuda.so.1. Throws if the machine has no such library.
const Driver &driver();

} // namespace hmpprt::cuda
