/* Structs by value and in arrays, unions, bit-fields, packed and aligned layouts, and the ways to
   initialise them. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define N 96

typedef struct {
  float x, y;
} point;
struct box {
  point low, high;
  enum { OPEN = -1, SHUT = 1 } state;
};
struct flags {
  unsigned low : 3, : 2, high : 11;
  int sign : 2;
  _Bool set : 1;
  char after;
};
union word {
  float real;
  unsigned bits;
  unsigned char bytes[4];
  struct {
    short first, second;
  };
};
struct __attribute__((packed)) tight {
  char tag;
  double value;
  short pair[2];
};
#pragma pack(push, 2)
struct loose {
  char tag;
  int count;
  struct tight inner;
};
#pragma pack(pop)
struct spaced {
  char tag;
  _Alignas(16) float value;
};

static const struct box boxes[] = {[1] = {.high = {4, 8}, .state = OPEN}, {{1, 1}, {2, 3}, SHUT}};

static point middle(struct box b) {
  b.low.x += b.high.x;
  return (point){b.low.x / 2, (b.low.y + b.high.y) / 2};
}

#pragma hmpp centre codelet, target=CUDA
static point centre(int n, struct box frame, point p[n]) {
  point sum = {0}, t;
  for (int i = 0; i < n; i++) {
    t = i % 4 == 3 ? middle(frame) : middle(boxes[i % 4]);
    t = (point){.y = t.x + p[i].x, .x = t.y * boxes[i % 3].state};
    p[i] = t;
    sum.x += t.x;
    sum.y -= t.y;
  }
  return sum;
}

/* Neighbouring iterations write neighbouring bit-fields, and members of one union. */
#pragma hmpp share codelet, target=CUDA
static void share(struct flags f[N], union word w[N]) {
  for (int i = 0; i < 2 * N; i++) {
    if (i % 2)
      f[i / 2].low += i;
    else
      f[i / 2].high = f[i / 2].sign - f[i / 2].low;
  }
  for (int i = 0; i < N - 1; i++) {
    w[i + 1].bytes[1] = w[i].first;
    w[i].second = i;
  }
  for (int i = 0; i < N; i++) {
    union word own = {.bits = 0x3f800000 + i * 4096};
    f[i].after = f[i].sign-- + (f[i].set = own.bytes[1] & 32);
    w[i].bits ^= (unsigned)(own.real * 65536);
  }
}

#pragma hmpp layouts codelet, target=CUDA
static void layouts(struct loose l[N], struct spaced s[N], struct tight step) {
  for (int i = 0; i < N; i++) {
    volatile int index = i;
    struct tight t = {'t', step.value * index, {step.pair[1], 2}};
    l[i].inner = t;
    l[i].inner.pair[i % 2] += l[i].count++;
    s[i] = (struct spaced){l[i].tag, l[i].inner.value + s[i].value};
  }
}

int main(void) {
  static point p[N];
  static struct flags f[N];
  static union word w[N];
  static struct loose l[N];
  static struct spaced s[N];
  for (int i = 0; i < N; i++) {
    p[i] = (point){i, -i};
    f[i] = (struct flags){i % 8, i, i % 3 - 1, 0, 'a'};
    w[i].bits = i * 2654435761u;
    l[i] = (struct loose){i, 3 * i};
    s[i].value = i;
  }
  point sum;
#pragma hmpp centre callsite
  sum = centre(N, (struct box){{-2, 0}, {6, 1}}, p);
  printf("centre %g %g\n", sum.x, sum.y);
#pragma hmpp share callsite
  share(f, w);
#pragma hmpp layouts callsite
  layouts(l, s, (struct tight){0, 0.5, {1, 7}});
  for (int i = 0; i < N; i++)
    printf("%g %g | %d %d %d %d %d %x | %d %g %d %d | %d %g\n", p[i].x, p[i].y, f[i].low, f[i].high,
           f[i].sign, f[i].set, f[i].after, w[i].bits, l[i].count, l[i].inner.value,
           l[i].inner.pair[0], l[i].inner.pair[1], s[i].tag, s[i].value);
  return 0;
}
