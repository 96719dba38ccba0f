#include "CudaPrimitives.h"

namespace hmppc::emit {
namespace {

struct Definition {
  const char *name;
  const char *text;
};

constexpr Definition definitions[] = {
    {"hmpp_sync_grid", R"(#include <cooperative_groups.h>

static __device__ void hmpp_sync_grid() {
  if (gridDim.x == 1)
    __syncthreads();
  else
    cooperative_groups::this_grid().sync();
}
)"},
    {"hmpp_start_copy",
     R"(template <int count, class T> static __device__ void hmpp_start_copy(T *to, const T *from) {
#if __CUDA_ARCH__ < 800
  for (int element = 0; element < count; element++)
    to[element] = from[element];
#else
  const unsigned shared = __cvta_generic_to_shared(to);
  if constexpr (count * sizeof(T) == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from) : "memory");
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from),
                 "n"(count * sizeof(T))
                 : "memory");
#endif
}
)"},
    {"hmpp_commit_copies",
     R"(static __device__ void hmpp_commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}
)"},
    {"hmpp_await_copies", R"(template <int pending> static __device__ void hmpp_await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
#endif
}
)"},
    {"hmpp_multiply_matrices",
     R"(// The warp adds a 16x4 times a 4x8 matrix to its 16x8 sums, in full double precision.
static __device__ void hmpp_multiply_matrices(double *upper, double *lower, double left_upper,
                                              double left_lower, double right) {
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(left_upper), "d"(left_lower), "d"(right));
}
)"},
    {"hmpp_atomic_replace",
     R"(// Stores `given` if `*at` has the bits of `*expected`, which gets those that were there.
template <class T, class U>
static __device__ bool hmpp_atomic_replace(T *at, T *expected, U given) {
  const T wanted = given;
  unsigned long long from = 0, to = 0, found;
  memcpy(&from, expected, sizeof(T));
  memcpy(&to, &wanted, sizeof(T));
  bool isStored;
  if constexpr (sizeof(T) == 8) {
    found = atomicCAS((unsigned long long *)at, from, to);
    isStored = found == from;
  } else {
    // A narrow value is replaced within its word, whose other bytes stay as they are.
    const unsigned offset = (size_t)at % 4, shift = 8 * offset;
    unsigned *word = (unsigned *)((char *)at - offset);
    const unsigned mask = ~0U >> (32 - 8 * sizeof(T)) << shift;
    const unsigned others = sizeof(T) == 4 ? 0 : *(volatile unsigned *)word & ~mask;
    const unsigned before = others | (unsigned)from << shift;
    const unsigned was = atomicCAS(word, before, others | (unsigned)to << shift);
    found = was >> shift;
    isStored = was == before;
  }
  memcpy(expected, &found, sizeof(T));
  return isStored;
}
)"},
    {"hmpp_atomic_add",
     R"(// atomicAdd flushes subnormal floats to zero, which only a tiny term can show.
static __device__ float hmpp_atomic_add(float *at, float term) {
  if (!(fabsf(term) < 0x1p-100f))
    return atomicAdd(at, term);
  float old = *(volatile float *)at;
  while (__float_as_int(old + term) != __float_as_int(old) &&
         !hmpp_atomic_replace(at, &old, old + term)) {
  }
  return old;
}
)"},
    {"hmpp_sync_wavefront", R"(static __device__ void hmpp_sync_wavefront() {
  __threadfence_block();
  __builtin_amdgcn_wave_barrier();
  __threadfence_block();
}
)"},
    {"", R"(static __device__ long atomicMin(long *at, long term) {
  return __hip_atomic_fetch_min(at, term, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

static __device__ long atomicMax(long *at, long term) {
  return __hip_atomic_fetch_max(at, term, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
)"},
};

} // namespace

std::string nameOf(Builtin builtin) {
  return definitions[static_cast<size_t>(builtin)].name;
}

std::string definitionsOf(const std::set<Builtin> &builtins, Target dialect) {
  std::string text;
  for (Builtin builtin : builtins)
    text +=
        (text.empty() ? "" : "\n") + std::string(definitions[static_cast<size_t>(builtin)].text);
  const std::string macro = dialect == Target::Hip ? "__HIP__" : "__CUDACC__";
  return text.empty() ? "" : "\n#ifdef " + macro + "\n" + text + "#endif\n";
}

} // namespace hmppc::emit
