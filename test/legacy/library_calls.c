/* The functions of <string.h> and <math.h> that take pointers, builtins, and type-generic code. */
/* expect: parallel */
// RUN: %check-program %s
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <tgmath.h>
#define N 100

struct padded {
  char tag;
  double value;
};

#define kind(x) _Generic((x), float: 1, double: 2, default: 3)

#pragma hmpp copy codelet, target=CUDA
static void copy(int n, int m, const int *from, int *to) {
  for (int i = 0; i < n; i++)
    memcpy(to + i * m, &from[(n - 1 - i) * m], m * sizeof *to);
}

#pragma hmpp bytes codelet, target=CUDA
static void bytes(int rows[N][8], struct padded records[N], const float x[N]) {
  for (int i = 0; i < N; i++) {
    int own[8];
    uint32_t bits;
    memset(own, 0xff, sizeof own);
    memcpy(own, rows[i], i % 5 * sizeof(int) + 1);
    memmove(own + 1, own, 3 * sizeof(int));
    memmove(own + 4, own + 5, 12);
    memcpy(&bits, &x[i], sizeof bits);
    own[7] = bits >> 9;
    memcpy(rows[i], own, sizeof own);
    memset(&records[i], i % 2 ? 0 : i, sizeof records[i]);
  }
}

#pragma hmpp parts codelet, target=CUDA
static void parts(const float x[N], double out[N][8]) {
  for (int i = 0; i < N; i++) {
    int exponent;
    float whole;
    double sine, cosine;
    out[i][0] = frexp(x[i], &exponent);
    out[i][1] = exponent;
    out[i][2] = modff(-x[i], &whole);
    out[i][3] = whole + modf(x[i] / 0.0, &out[i][4]) * (x[i] != 0 ? 1 : 0);
    sincos(x[i], &sine, &cosine);
    out[i][5] = round(1e6 * sine) + round(1e3 * cosine);
    out[i][6] = sqrt(x[i]) + sqrt(i) + kind(sqrt(x[i])) + fabs(conj(x[i] + 0 * I));
    out[i][7] = fpclassify(x[i]) + !!isnan(x[i] / x[i]) + !!signbit(-x[i]) + isgreater(x[i], 9);
    if (x[i] == 0)
      out[i][3] = out[i][4] = 0;
  }
}

#pragma hmpp bits codelet, target=CUDA
static void bits(const char names[N][8], long out[N]) {
  for (int i = 0; i < N; i++) {
    const unsigned long word = (i + 1) * 0x9e3779b97f4a7c15 >> i % 40;
    long sum = __builtin_popcount(word) + 64 * __builtin_popcountll(word) + __builtin_ffs(i);
    sum += __builtin_powi(2, i % 9) + 8 * __builtin_powif(2, -(i % 4));
    sum = sum * 64 + __builtin_clzl(word) + __builtin_ctz(i + 1) + __builtin_clz(i + 1);
    sum += __builtin_bswap32(word) + __builtin_parityl(word) + __builtin_bswap64(word) % 1000;
    if (__builtin_expect(sum < 0, 0))
      __builtin_unreachable();
    out[i] = sum * 16 + strlen(names[i]) + 4 * (strcmp(names[i], "n42") < 0) +
             8 * !memcmp(names[i], "n1", 2) + "abc"[i % 3];
  }
}

static void show(const char *name, const void *data, size_t size) {
  unsigned long digest = 0;
  for (size_t i = 0; i < size; i++)
    digest = digest * 1000003 + ((const unsigned char *)data)[i];
  printf("%s %lu\n", name, digest);
}

int main(void) {
  static int from[N][8], to[N][8];
  static struct padded records[N];
  static float x[N];
  static double out[N][8];
  static char names[N][8];
  static long sums[N];
  for (int i = 0; i < N * 8; i++)
    from[i / 8][i % 8] = i * 1009;
  for (int i = 0; i < N; i++) {
    x[i] = i * 0.375f;
    sprintf(names[i], "n%d", i);
  }
  memset(records, 1, sizeof records);
#pragma hmpp copy callsite
  copy(N, 8, from[0], to[0]);
  show("copy", to, sizeof to);
#pragma hmpp bytes callsite
  bytes(to, records, x);
  show("bytes", to, sizeof to);
  show("records", records, sizeof records);
#pragma hmpp parts callsite
  parts(x, out);
  show("parts", out, sizeof out);
#pragma hmpp bits callsite
  bits(names, sums);
  show("bits", sums, sizeof sums);
  return 0;
}
