// The emulator's warp operations, vectors and asynchronous copies. Under nvcc the generated `.cu`
// defines the functions that start with hmpp_ itself.
#ifndef HMPP_EMULATOR_WARP_H
#define HMPP_EMULATOR_WARP_H

#include "emulator_module.h"

#ifndef HMPP_EMULATOR_WARP_THREADS
#define HMPP_EMULATOR_WARP_THREADS 32
#endif

/// As a default argument, the place of the call.
#define HMPP_EMULATOR_CALLER ::hmppemu::Place place = {__builtin_FILE(), __builtin_LINE()}

inline void __syncwarp(unsigned mask = ~0U, HMPP_EMULATOR_CALLER) {
  hmppemu::meetWarp(mask, {}, place);
}

template <class Value>
Value __shfl_xor_sync(unsigned long mask, Value value, int laneMask, HMPP_EMULATOR_CALLER) {
  static_assert(sizeof value == 4 || sizeof value == 8);
  hmppemu::Offer offer = {};
  __builtin_memcpy(&offer, &value, sizeof value);
  hmppemu::Meeting meeting = hmppemu::meetWarp(mask, offer, place);
  __builtin_memcpy(&value, &meeting.offers[(meeting.lane ^ laneMask) % meeting.lanes],
                   sizeof value);
  return value;
}

inline void hmpp_sync_wavefront(HMPP_EMULATOR_CALLER) {
  hmppemu::meetWarp(~0UL, {}, place);
}

template <class Value> Value __shfl_xor(Value value, int laneMask, HMPP_EMULATOR_CALLER) {
  return __shfl_xor_sync(~0UL, value, laneMask, place);
}

/// mma.m16n8k4. Lane 4g+q holds the sums [g][2q] and [g][2q+1] in `upper` and those of row g+8 in
/// `lower`, the left factor's [g][q] and [g+8][q], and the right factor's [q][g].
inline void hmpp_multiply_matrices(double *upper, double *lower, double left_upper,
                                   double left_lower, double right, HMPP_EMULATOR_CALLER) {
  auto [offers, lane, lanes] = hmppemu::meetWarp(~0U, {{left_upper, left_lower, right}}, place);
  for (unsigned column = 0; column < 2; ++column) {
    for (unsigned k = 0; k < 4; ++k) {
      const double *left = offers[lane / 4 * 4 + k].values;
      double factor = offers[(lane % 4 * 2 + column) * 4 + k].values[2];
      upper[column] = __builtin_fma(left[0], factor, upper[column]);
      lower[column] = __builtin_fma(left[1], factor, lower[column]);
    }
  }
}

inline void hmpp_sync_grid(HMPP_EMULATOR_CALLER) {
  hmppemu::gridBarrier(place);
}

/// cp.async
template <int count, class Element> void hmpp_start_copy(Element *shared, const Element *global) {
  constexpr unsigned long bytes = count * sizeof(Element);
  static_assert(bytes == 4 || bytes == 8 || bytes == 16);
  hmppemu::startCopy(shared, global, bytes);
}

inline void hmpp_commit_copies() {
  hmppemu::commitCopies();
}

template <int pending> void hmpp_await_copies() {
  hmppemu::awaitCopies(pending);
}

namespace hmppemu {

/// Only for `*(float4 *)p = *(const float4 *)q`. The type claims no alignment, or the compiler
/// would drop the test.
template <class Element, int count> struct Vector {
  Vector(const Vector &) = delete;

  void operator=(const Vector &other) {
    checkAligned(this, &other, sizeof bytes);
    __builtin_memmove(bytes, other.bytes, sizeof bytes);
  }

  unsigned char bytes[count * sizeof(Element)];
};

} // namespace hmppemu

using char2 = hmppemu::Vector<signed char, 2>;
using char4 = hmppemu::Vector<signed char, 4>;
using uchar2 = hmppemu::Vector<unsigned char, 2>;
using uchar4 = hmppemu::Vector<unsigned char, 4>;
using short2 = hmppemu::Vector<short, 2>;
using short4 = hmppemu::Vector<short, 4>;
using ushort2 = hmppemu::Vector<unsigned short, 2>;
using ushort4 = hmppemu::Vector<unsigned short, 4>;
using int2 = hmppemu::Vector<int, 2>;
using int4 = hmppemu::Vector<int, 4>;
using uint2 = hmppemu::Vector<unsigned, 2>;
using uint4 = hmppemu::Vector<unsigned, 4>;
using long2 = hmppemu::Vector<long, 2>;
using ulong2 = hmppemu::Vector<unsigned long, 2>;
using float2 = hmppemu::Vector<float, 2>;
using float4 = hmppemu::Vector<float, 4>;
using double2 = hmppemu::Vector<double, 2>;

#endif
