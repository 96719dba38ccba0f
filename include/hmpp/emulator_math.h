// The functions that CUDA gives a kernel without any header. <cmath> would be slow to compile, and
// would bring macros that users' variables may be named after.
#ifndef HMPP_EMULATOR_MATH_H
#define HMPP_EMULATOR_MATH_H

// clang-format off
#define HMPP_UNARY_MATH(X)                                                                         \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf)         \
  X(erfc) X(exp) X(exp10) X(exp2) X(expm1) X(fabs) X(floor) X(j0) X(j1) X(lgamma) X(log)           \
  X(log10) X(log1p) X(log2) X(logb) X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan)    \
  X(tanh) X(tgamma) X(trunc) X(y0) X(y1)
#define HMPP_BINARY_MATH(X)                                                                        \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
// clang-format on

#define HMPP_DECLARE_MATH(Real, f)                                                                 \
  Real fma##f(Real, Real, Real) noexcept;                                                          \
  Real ldexp##f(Real, int) noexcept;                                                               \
  Real scalbn##f(Real, int) noexcept;                                                              \
  Real scalbln##f(Real, long) noexcept;                                                            \
  Real jn##f(int, Real) noexcept;                                                                  \
  Real yn##f(int, Real) noexcept;                                                                  \
  int ilogb##f(Real) noexcept;                                                                     \
  long lrint##f(Real) noexcept;                                                                    \
  long lround##f(Real) noexcept;                                                                   \
  long long llrint##f(Real) noexcept;                                                              \
  long long llround##f(Real) noexcept;
#define HMPP_DECLARE_UNARY(name)                                                                   \
  double name(double) noexcept;                                                                    \
  float name##f(float) noexcept;
#define HMPP_DECLARE_BINARY(name)                                                                  \
  double name(double, double) noexcept;                                                            \
  float name##f(float, float) noexcept;

extern "C" {
HMPP_UNARY_MATH(HMPP_DECLARE_UNARY)
HMPP_BINARY_MATH(HMPP_DECLARE_BINARY)
HMPP_DECLARE_MATH(double, )
HMPP_DECLARE_MATH(float, f)
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;
}

template <class Real> bool isnan(Real x) {
  return __builtin_isnan(x);
}

template <class Real> bool isinf(Real x) {
  return __builtin_isinf(x);
}

template <class Real> bool isfinite(Real x) {
  return __builtin_isfinite(x);
}

template <class Real> bool signbit(Real x) {
  return __builtin_signbit(x);
}

template <class A, class B> auto min(A a, B b) {
  decltype(a + b) x = a, y = b;
  return y < x ? y : x;
}

template <class A, class B> auto max(A a, B b) {
  decltype(a + b) x = a, y = b;
  return x < y ? y : x;
}

#endif
