/* What C's library and its compilers offer, and a GPU lacks. hmppc carries this text, and imports
   `device_NAME` as a helper where a codelet calls NAME. It includes nothing. */

typedef _Complex double wide;
typedef _Complex float narrow;

#define pair __builtin_complex
#define isnan __builtin_isnan
#define isinf __builtin_isinf
#define isfinite __builtin_isfinite
#define infinity __builtin_inf()

double asinh(double), atan2(double, double), copysign(double, double), cos(double), cosh(double),
    exp(double), fabs(double), hypot(double, double), log(double), log1p(double), sin(double),
    sinh(double), sqrt(double), tan(double);

/* The importer takes this for the codelet. */
void device_library(void) {}

/* Products and quotients. Where the plain formula gives two NaNs, Annex G of the C standard tells
   the infinity or the zero that was lost. */

static double unit_if_infinite(double x) {
  return copysign(isinf(x) ? 1 : 0, x);
}

static double zero_if_nan(double x) {
  return isnan(x) ? copysign(0, x) : x;
}

static wide infinite_product(double a, double b, double c, double d) {
  const int left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);
  a = left ? unit_if_infinite(a) : zero_if_nan(a);
  b = left ? unit_if_infinite(b) : zero_if_nan(b);
  c = right ? unit_if_infinite(c) : zero_if_nan(c);
  d = right ? unit_if_infinite(d) : zero_if_nan(d);
  return pair(infinity * (a * c - b * d), infinity * (a * d + b * c));
}

#define MULTIPLY(name, Complex, Real)                                                              \
  Complex name(Complex z, Complex w) {                                                             \
    const Real a = __real__ z, b = __imag__ z, c = __real__ w, d = __imag__ w;                     \
    const Real x = a * c - b * d, y = a * d + b * c;                                               \
    if (isnan(x) && isnan(y) &&                                                                    \
        (isinf(a) || isinf(b) || isinf(c) || isinf(d) || isinf(a * c) || isinf(b * d) ||           \
         isinf(a * d) || isinf(b * c)))                                                            \
      return infinite_product(a, b, c, d);                                                         \
    return pair(x, y);                                                                             \
  }
MULTIPLY(device_multiply, wide, double)
MULTIPLY(device_multiplyf, narrow, float)

static wide checked_quotient(double x, double y, double a, double b, double c, double d) {
  if (!isnan(x) || !isnan(y))
    return pair(x, y);
  if (c == 0 && d == 0 && (!isnan(a) || !isnan(b)))
    return pair(copysign(infinity, c) * a, copysign(infinity, c) * b);
  if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d)) {
    a = unit_if_infinite(a);
    b = unit_if_infinite(b);
    return pair(infinity * (a * c + b * d), infinity * (b * c - a * d));
  }
  if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b)) {
    c = unit_if_infinite(c);
    d = unit_if_infinite(d);
    return pair(0.0 * (a * c + b * d), 0.0 * (b * c - a * d));
  }
  return pair(x, y);
}

/* A power of two that keeps Smith's method clear of overflow and underflow. `larger` is the larger
   part of the divisor. */
static double scale_for(double a, double b, double larger) {
  const double least = __DBL_MIN__, roomy = __DBL_MAX__ / 2 * __DBL_EPSILON__;
  if (larger >= __DBL_MAX__ / 2)
    return 0.5;
  if (larger < __DBL_EPSILON__ ||
      (larger < roomy && ((a < least && b < roomy) || (b < least && a < roomy))))
    return 1 / __DBL_EPSILON__;
  return 1;
}

wide device_divide(wide z, wide w) {
  const int is_steep = fabs(__real__ w) < fabs(__imag__ w);
  const double scale =
      scale_for(fabs(__real__ z), fabs(__imag__ z), fabs(is_steep ? __imag__ w : __real__ w));
  const double a = __real__ z * scale, b = __imag__ z * scale;
  const double c = __real__ w * scale, d = __imag__ w * scale;
  const double ratio = is_steep ? c / d : d / c;
  const double divisor = is_steep ? c * ratio + d : d * ratio + c;
  const int is_normal = fabs(ratio) > __DBL_MIN__;
  const double a_part = is_normal ? a * ratio : is_steep ? c * (a / d) : d * (a / c);
  const double b_part = is_normal ? b * ratio : is_steep ? c * (b / d) : d * (b / c);
  return checked_quotient((is_steep ? a_part + b : b_part + a) / divisor,
                          (is_steep ? b_part - a : b - a_part) / divisor, a, b, c, d);
}

/* No square of a `float` overflows a `double`. */
narrow device_dividef(narrow z, narrow w) {
  const double a = __real__ z, b = __imag__ z, c = __real__ w, d = __imag__ w;
  const double divisor = c * c + d * d;
  return checked_quotient((a * c + b * d) / divisor, (b * c - a * d) / divisor, a, b, c, d);
}

/* <complex.h>. These serve for `float` too. */

static wide times_i(wide z) {
  return pair(-__imag__ z, __real__ z);
}

static wide over_i(wide z) {
  return pair(__imag__ z, -__real__ z);
}

wide device_cproj(wide z) {
  return isinf(__real__ z) || isinf(__imag__ z) ? pair(infinity, copysign(0, __imag__ z)) : z;
}

wide device_cexp(wide z) {
  const double x = __real__ z, y = __imag__ z;
  if (y == 0)
    return pair(exp(x), y);
  if (isinf(x) && !isfinite(y))
    return x < 0 ? pair(0.0, 0.0) : pair(x, y - y);
  /* The product may be finite where its first factor is not. */
  const double first = exp(x > 700 ? x / 2 : x), second = x > 700 ? first : 1;
  return pair(first * cos(y) * second, first * sin(y) * second);
}

wide device_clog(wide z) {
  const double x = fabs(__real__ z), y = fabs(__imag__ z), modulus = hypot(x, y);
  const double larger = x < y ? y : x, smaller = x < y ? x : y;
  return pair(modulus > 0.7 && modulus < 1.4
                  ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
                  : log(modulus),
              atan2(__imag__ z, __real__ z));
}

wide device_cpow(wide z, wide w) {
  return device_cexp(device_multiply(w, device_clog(z)));
}

wide device_csqrt(wide z) {
  const double x = __real__ z, y = __imag__ z;
  if (isinf(y))
    return pair(infinity, y);
  if (x == 0 && y == 0)
    return pair(0.0, y);
  const double larger = fabs(x) > 1 || fabs(y) > 1 ? sqrt(fabs(x / 2) + hypot(x / 2, y / 2))
                                                   : sqrt(2 * (fabs(x) + hypot(x, y))) / 2;
  const double smaller = y / (2 * larger);
  return x >= 0 ? pair(larger, smaller) : pair(fabs(smaller), copysign(larger, y));
}

wide device_csinh(wide z) {
  const double x = __real__ z, y = __imag__ z;
  return pair(sinh(x) * cos(y), y == 0 ? y : cosh(x) * sin(y));
}

wide device_ccosh(wide z) {
  const double x = __real__ z, y = __imag__ z;
  return pair(cosh(x) * cos(y), y == 0 ? copysign(0, x) * y : sinh(x) * sin(y));
}

/* This and the inverse functions follow Kahan, who keeps the sign of zero on the branch cuts. */
wide device_ctanh(wide z) {
  const double x = __real__ z, y = __imag__ z;
  if (fabs(x) > 22)
    return pair(copysign(1, x), isfinite(y) ? 4 * sin(y) * cos(y) * exp(-2 * fabs(x)) : 0.0);
  const double t = tan(y), beta = 1 + t * t, s = sinh(x), divisor = 1 + beta * s * s;
  return pair(beta * sqrt(1 + s * s) * s / divisor, t / divisor);
}

wide device_csin(wide z) {
  return over_i(device_csinh(times_i(z)));
}

wide device_ccos(wide z) {
  return device_ccosh(times_i(z));
}

wide device_ctan(wide z) {
  return over_i(device_ctanh(times_i(z)));
}

wide device_casin(wide z) {
  const wide below = device_csqrt(1 - z), above = device_csqrt(1 + z);
  return pair(atan2(__real__ z, __real__(below * above)), asinh(__imag__(~below * above)));
}

wide device_cacos(wide z) {
  const wide below = device_csqrt(1 - z), above = device_csqrt(1 + z);
  return pair(2 * atan2(__real__ below, __real__ above), asinh(__imag__(~above * below)));
}

wide device_cacosh(wide z) {
  const wide below = device_csqrt(z - 1), above = device_csqrt(z + 1);
  return pair(asinh(__real__(~below * above)), 2 * atan2(__imag__ below, __real__ above));
}

wide device_casinh(wide z) {
  return over_i(device_casin(times_i(z)));
}

wide device_catanh(wide z) {
  const double x = fabs(__real__ z), y = __imag__ z, distance = hypot(1 - x, y);
  return pair(copysign(log1p(4 * (x / distance) / distance) / 4, __real__ z),
              atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

wide device_catan(wide z) {
  return over_i(device_catanh(times_i(z)));
}

/* What `pow` of an integer is in C++98. */
#define POWER(name, Real)                                                                          \
  Real name(Real x, int exponent) {                                                                \
    unsigned rest = exponent < 0 ? -(unsigned)exponent : exponent;                                 \
    Real power = rest % 2 ? x : 1;                                                                 \
    while (rest /= 2) {                                                                            \
      x *= x;                                                                                      \
      if (rest % 2)                                                                                \
        power *= x;                                                                                \
    }                                                                                              \
    return exponent < 0 ? 1 / power : power;                                                       \
  }
POWER(device_powi, double)
POWER(device_powif, float)

/* The compilers' bit operations. */

int device_popcountl(unsigned long x) {
  x -= x >> 1 & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
  return ((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

int device_popcount(unsigned x) {
  return device_popcountl(x);
}

int device_parityl(unsigned long x) {
  return device_popcountl(x) & 1;
}

int device_parity(unsigned x) {
  return device_parityl(x);
}

int device_ctzl(unsigned long x) {
  return device_popcountl(~x & (x - 1));
}

int device_ctz(unsigned x) {
  return device_popcount(~x & (x - 1));
}

int device_ffsl(long x) {
  return x ? device_ctzl(x) + 1 : 0;
}

int device_ffs(int x) {
  return device_ffsl(x);
}

int device_clzl(unsigned long x) {
  for (int shift = 1; shift < 64; shift *= 2)
    x |= x >> shift;
  return device_popcountl(~x);
}

int device_clz(unsigned x) {
  return device_clzl(x) - 32;
}

unsigned short device_bswap16(unsigned short x) {
  return x << 8 | x >> 8;
}

unsigned device_bswap32(unsigned x) {
  return (unsigned)device_bswap16(x) << 16 | device_bswap16(x >> 16);
}

unsigned long device_bswap64(unsigned long x) {
  return (unsigned long)device_bswap32(x) << 32 | device_bswap32(x >> 32);
}

/* What <string.h> only reads. */

unsigned long device_strlen(const unsigned char *text) {
  unsigned long length = 0;
  while (text[length])
    length++;
  return length;
}

int device_strncmp(const unsigned char *left, const unsigned char *right, unsigned long most) {
  unsigned long at = 0;
  while (at < most && left[at] && left[at] == right[at])
    at++;
  return at < most ? left[at] - right[at] : 0;
}

int device_strcmp(const unsigned char *left, const unsigned char *right) {
  return device_strncmp(left, right, -1);
}

int device_memcmp(const unsigned char *left, const unsigned char *right, unsigned long bytes) {
  unsigned long at = 0;
  while (at < bytes && left[at] == right[at])
    at++;
  return at < bytes ? left[at] - right[at] : 0;
}
