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
using CardHandle = int;
using Pointer = unsigned long long;
using Context = CUctx_st *;
using Event = CUevent_st *;
using Function = CUfunc_st *;
using Module = CUmod_st *;
using Stream = CUstream_st *;

constexpr Result Success = 0;
constexpr Result ErrorInvalidValue = 1;
constexpr Result ErrorOutOfMemory = 2;
constexpr Result ErrorStubLibrary = 34;
constexpr Result ErrorNoDevice = 100;
constexpr Result ErrorAlreadyRegistered = 712;
constexpr unsigned StreamNonBlocking = 1;
constexpr unsigned EventUntimed = 2;
/// Of page-locked memory: every card may use it.
constexpr unsigned Portable = 1;

enum class CardAttribute : unsigned {
  Kilohertz = 13,
  Multiprocessors = 16,
  MemoryKilohertz = 36,
  MemoryBusBits = 37,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  SinglesPerDouble = 87
};
enum class MemoryType : unsigned { Unknown = 0, Host = 1, Device = 2 };
enum class Attribute : unsigned { MemoryType = 2, RangeStart = 11, RangeBytes = 12 };

struct Copy3D {
  struct Side {
    std::size_t x, y, z, detail;
    MemoryType type;
    const void *host;
    Pointer device;
    void *array;
    void *reserved;
    std::size_t pitch;
    std::size_t height; ///< Rows from one slice to the next.
  };

  Side from, to;
  std::size_t widthBytes, height, depth;
};

/// X(name, suffix of the symbol, parameters...)
#define HMPPRT_CUDA_FUNCTIONS(X)                                                                   \
  X(cuGetErrorName, "", Result, const char **)                                                     \
  X(cuInit, "", unsigned)                                                                          \
  X(cuDeviceGetCount, "", int *)                                                                   \
  X(cuDeviceGet, "", CardHandle *, int)                                                            \
  X(cuDeviceGetName, "", char *, int, CardHandle)                                                  \
  X(cuDeviceGetAttribute, "", int *, CardAttribute, CardHandle)                                    \
  X(cuDeviceTotalMem, "_v2", std::size_t *, CardHandle)                                            \
  X(cuDevicePrimaryCtxRetain, "", Context *, CardHandle)                                           \
  X(cuCtxPushCurrent, "_v2", Context)                                                              \
  X(cuCtxPopCurrent, "_v2", Context *)                                                             \
  X(cuCtxSynchronize, "", )                                                                        \
  X(cuModuleLoadData, "", Module *, const void *)                                                  \
  X(cuModuleGetFunction, "", Function *, Module, const char *)                                     \
  X(cuModuleGetGlobal, "_v2", Pointer *, std::size_t *, Module, const char *)                      \
  X(cuStreamWaitEvent, "", Stream, Event, unsigned)                                                \
  X(cuStreamCreateWithPriority, "", Stream *, unsigned, int)                                       \
  X(cuStreamSynchronize, "", Stream)                                                               \
  X(cuStreamDestroy, "_v2", Stream)                                                                \
  X(cuMemAlloc, "_v2", Pointer *, std::size_t)                                                     \
  X(cuMemFree, "_v2", Pointer)                                                                     \
  X(cuMemHostAlloc, "", void **, std::size_t, unsigned)                                            \
  X(cuMemHostRegister, "_v2", void *, std::size_t, unsigned)                                       \
  X(cuMemHostUnregister, "", void *)                                                               \
  X(cuPointerGetAttributes, "", unsigned, Attribute *, void **, Pointer)                           \
  X(cuMemsetD8Async, "", Pointer, unsigned char, std::size_t, Stream)                              \
  X(cuMemsetD2D8Async, "", Pointer, std::size_t, unsigned char, std::size_t, std::size_t, Stream)  \
  X(cuMemcpyHtoDAsync, "_v2", Pointer, const void *, std::size_t, Stream)                          \
  X(cuMemcpyDtoHAsync, "_v2", void *, Pointer, std::size_t, Stream)                                \
  X(cuMemcpyDtoDAsync, "_v2", Pointer, Pointer, std::size_t, Stream)                               \
  X(cuMemcpy3DAsync, "_v2", const Copy3D *, Stream)                                                \
  X(cuLaunchKernel, "", Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, Stream, void **, void **)                                                            \
  X(cuLaunchCooperativeKernel, "", Function, unsigned, unsigned, unsigned, unsigned, unsigned,     \
    unsigned, unsigned, Stream, void **)                                                           \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "", int *, Function, int, std::size_t)            \
  X(cuEventCreate, "", Event *, unsigned)                                                          \
  X(cuEventRecord, "", Event, Stream)                                                              \
  X(cuEventSynchronize, "", Event)                                                                 \
  X(cuEventElapsedTime, "", float *, Event, Event)                                                 \
  X(cuEventDestroy, "_v2", Event)

/// Throws `DeviceError` unless the call succeeded.
void check(Result result, const char *function);

/// Logs a failure that harms no data.
void note(Result result, const char *function);

/// An entry point whose every call is checked.
template <class... Parameters> struct Checked {
  const char *name;
  Result (*address)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const { check(address(arguments...), name); }

  /// False if it gave `refusal`. Any other failure throws.
  bool unless(Result refusal, Parameters... arguments) const {
    Result result = address(arguments...);
    if (result != refusal)
      check(result, name);
    return result != refusal;
  }

  /// For giving things back, and for what is only a help. Never throws.
  bool quietly(Parameters... arguments) const {
    Result result = address(arguments...);
    note(result, name);
    return result == Success;
  }
};

struct Driver {
#define HMPPRT_DECLARE(name, suffix, ...) Checked<__VA_ARGS__> name{#name};
  HMPPRT_CUDA_FUNCTIONS(HMPPRT_DECLARE)
#undef HMPPRT_DECLARE
};

/// The entry points of libcuda.so.1. Throws if the machine has no such library.
const Driver &driver();

/// While it lives the thread is in our context; it then has the one that the program had set.
class InContext {
public:
  explicit InContext(Context context) { driver().cuCtxPushCurrent(context); }
  InContext(const InContext &) = delete;
  InContext &operator=(const InContext &) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): only the first call of `driver` can throw.
  ~InContext() {
    Context ours = nullptr;
    driver().cuCtxPopCurrent.quietly(&ours);
  }
};

/// Runs a step that does not throw in a context, unless even that is broken.
template <class Step> void quietlyIn(Context context, Step step) {
  if (!driver().cuCtxPushCurrent.quietly(context))
    return;
  step();
  driver().cuCtxPopCurrent.quietly(&context);
}

inline Pointer pointerTo(const void *address) {
  return reinterpret_cast<Pointer>(address);
}

} // namespace hmpprt::cuda
