/* C89 as it was written, which must mean the same under each standard and each option. */
/* expect: parallel */
/* RUN: %check-program %s -std=c89
   RUN: %check-program %s -std=gnu17 -funsigned-char -fshort-enums -fsingle-precision-constant -fwrapv
   RUN: for std in gnu89 c99 c11 c17; do %hmppc --codelet-required gcc -std=$std -w -fsyntax-only %s || exit 1; done
   RUN: not %hmppc gcc -fpack-struct -w -c %s -o %t.o 2>&1 | FileCheck %s
   CHECK: has directives, which do not work under -fpack-struct
*/
#include "Inputs/clamp.h"
#include <stdio.h>
#define N 120
#define PARALLEL(i, n) _Pragma("hmppcg parallel") for (i = 0; i < (n); i++)

enum colour { RED, GREEN = 200 };
struct pixel {
  char level;
  enum colour colour;
};
static inline_ = 3, restrict_, bool[2] = {4, 5};

static const double third = 0.333;

static double half(x) float x;
{
  return x / 2;
}

static void duff(to, from, count) register short *to;
char *from;
{
  register rounds = (count + 3) / 4;
  switch (count % 4) {
  case 0:
    do {
      *to++ = *from++;
    case 3:
      *to++ = *from++ + 1;
    case 2:
      *to++ = *from++ + 2;
    case 1:
      *to++ = *from++ + 3;
    } while (--rounds > 0);
  }
}

#pragma hmpp shade codelet, target=CUDA, args[p;wide;out].size={n}
static shade(p, n, bias, gain, wide, out) struct pixel *p;
char bias;
float gain;
long *wide;
double out[];
{
  int i, total = 0;
  PARALLEL(i, n) {
    auto k;
    short copy[8];
    char text[8] = "\377\200abcde";
    duff(copy, text, i % 7 + 1);
    k = copy[i % 7 / 2] + p[i].level + bias + '\xf0';
    if (k % 5 == 0)
      continue;
  again:
    if (k > 100) {
      k -= 61;
      goto again;
    }
    p[i].colour = p[i].colour == RED ? GREEN : RED;
    wide[i] = clamp(k, 'A') + sizeof(enum colour) + inline_ + restrict_ + bool[i & 1];
    out[i] = half(gain) * i + 0.1 + third;
  }
  for (i = 0; i < n; i++) {
    if (wide[i] > 70)
      return total;
    total += wide[i];
  }
  return -total;
}

/* Only -fwrapv gives this a meaning. */
#pragma hmpp hash codelet, target=CUDA, args[out].size={2*n}
static void hash(n, seed, out) long *out;
{
  int i;
  for (i = 0; i < n; i++) {
    int at = 2 * i, x = seed + i;
    out[at] = x + 100 > x;
    out[at + 1] = x * 2 / 2 + (long)(x * 3) + (-x < 0);
  }
}

main() {
  static struct pixel p[N];
  static long wide[N];
  static double out[N];
  int i, total;
  for (i = 0; i < N; i++) {
    p[i].level = i * 5;
    p[i].colour = i % 3 ? RED : GREEN;
  }
#pragma hmpp shade callsite
  total = shade(p, N, 250, 0.3, wide, out);
  for (i = 0; i < N; i++)
    printf("%d %d %ld %.9g\n", total, p[i].colour, wide[i], out[i]);
#pragma hmpp hash callsite
  hash(N / 2, sizeof(enum colour) == 1 ? 2147483600 : 7, wide);
  for (i = 0; i < N; i++)
    printf("%ld\n", wide[i]);
  return 0;
}
