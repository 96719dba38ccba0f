// Lets a host C++17 compiler build a generated `.cu` or `.hip` for the emulator:
//
//   #define HMPP_EMULATOR_UNIT symbol
//   #include <hmpp/emulator.h>
//   #include "stem.cu"
//   HMPP_EMULATOR_MODULE(symbol, HMPP_EMULATOR_KERNEL(space, k1), HMPP_EMULATOR_KERNEL(space, k2))
//
// Kernels carry the user's names, so every macro here is reserved or starts with HMPP_, and no
// header of the C library is included.
#ifndef HMPP_EMULATOR_H
#define HMPP_EMULATOR_H

#include "emulator_atomic.h"
#include "emulator_math.h"
#include "emulator_module.h"
#include "emulator_warp.h"

using hmppemu::blockDim;
using hmppemu::blockIdx;
using hmppemu::gridDim;
using hmppemu::threadIdx;

inline float __fmul_rn(float left, float right) {
  return left * right;
}

inline double __dmul_rn(double left, double right) {
  return left * right;
}

#define __global__ static
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __constant__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __syncthreads() ::hmppemu::barrier({__FILE__, __LINE__})

// A host compiler would take it to mean that no other thread writes the array during a barrier.
#define __restrict__

// The macro never sees the array's name or type. Each array gets a section of its own, whose bounds
// the linker supplies; the emulator then knows what to poison and how much the kernel uses.
#define __shared__ HMPP_EMULATOR_SHARED(HMPP_EMULATOR_UNIT, __COUNTER__)
#define HMPP_EMULATOR_SHARED(unit, id) HMPP_EMULATOR_SHARED_IN(unit, id)
#define HMPP_EMULATOR_SHARED_IN(unit, id)                                                          \
  extern char hmpp_shared_begin_##id[] __asm__("__start_hmpp_shared_" #unit "_" #id);              \
  extern char hmpp_shared_end_##id[] __asm__("__stop_hmpp_shared_" #unit "_" #id);                 \
  ::hmppemu::declareShared(hmpp_shared_begin_##id, hmpp_shared_end_##id);                          \
  static __attribute__((used, section("hmpp_shared_" #unit "_" #id)))

namespace hmppemu {

/// Reads the arguments one by one, then calls the kernel with them.
template <auto Kernel, class... Read> struct Caller {
  static void call(void (*)(), void **, Read... read) { Kernel(read...); }

  template <class Next, class... Rest>
  static void call(void (*)(Next, Rest...), void **arguments, Read... read) {
    Next next;
    __builtin_memcpy(&next, *arguments, sizeof next);
    void (*rest)(Rest...) = nullptr;
    Caller<Kernel, Read..., Next>::call(rest, arguments + 1, read..., next);
  }
};

template <auto Kernel> void runThread(void **arguments) {
  Caller<Kernel>::call(Kernel, arguments);
}

template <class> inline constexpr bool isPointer = false;
template <class Element> inline constexpr bool isPointer<Element *> = true;

template <class... Parameters> constexpr unsigned long long pointersOf(void (*)(Parameters...)) {
  unsigned long long mask = 0;
  [[maybe_unused]] unsigned long long bit = 1;
  ((mask |= isPointer<Parameters> ? bit : 0, bit <<= 1), ...);
  return mask;
}

} // namespace hmppemu

#define HMPP_EMULATOR_KERNEL(space, kernel)                                                        \
  {#kernel, &::hmppemu::runThread<&space::kernel>, ::hmppemu::pointersOf(&space::kernel), nullptr, \
   0}

#define HMPP_EMULATOR_KERNEL_WITH_CONSTANTS(space, kernel)                                         \
  {#kernel, &::hmppemu::runThread<&space::kernel>, ::hmppemu::pointersOf(&space::kernel),          \
   &space::hmpp_constants, sizeof space::hmpp_constants}

// The first element is there because an array cannot be empty.
#define HMPP_EMULATOR_MODULE(symbol, ...)                                                          \
  static const hmpprt_emulator_kernel symbol##_kernels[] = {{}, __VA_ARGS__};                      \
  extern "C" const hmpprt_emulator_module symbol = {                                               \
      &::hmppemu::launch, symbol##_kernels + 1,                                                    \
      sizeof symbol##_kernels / sizeof *symbol##_kernels - 1, HMPP_EMULATOR_WARP_THREADS};

#endif
