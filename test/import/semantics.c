// C's rules for effects, conversions, records and jumps hold on every target.
// RUN: %check-program --fp=strict %s -lm
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RESULTS 160
#define PUT(value) (*out++ = (value))
#define LARGER(a, b) ({ __typeof__(a) _a = (a), _b = (b); _a > _b ? _a : _b; })

typedef struct {
  unsigned low : 3, : 2, high : 7;
  int sign : 4;
  _Bool flag : 1;
  short cells[3];
  union {
    int whole;
    unsigned char bytes[4];
  };
} Packet;

int calls, history[4], level;
static const float weights[3] = {0.1f, 0.25f, 1e-40f};
static const int width = 3;
static struct { int scale; double shift; } settings = {4, 0.5};

static int next(int *state) {
  history[calls++ % 4] = *state;
  return *state = *state * 5 % 101;
}
static int above(int x) { return level - x; }
static int twice(int x) { return 2 * x; }
static int sometimes(int x) { if (x > 0) return x; }
static float *row(int m, float a[][m], int i) { return a[i]; }
static float corner(int n, int m, float a[n][m]) { return a[n - 1][m - 1]; }
static Packet bump(Packet packet) { packet.low += 7; return packet; }

static int jumps(int x) {
  int total = 0;
  switch (x % 8) {
    static const int table[2] = {11, 13};
  case 0: {
    int pair[3] = {x, 2};
    total += pair[0] + pair[1] + pair[2];
  }
  case 1 ... 3:
    total += table[x & 1];
    break;
  default:
    if (x > 5)
      goto out;
    int late = x * 3;
    total += late;
  }
  do {
    if (total & 1)
      continue;
    total += 2;
  } while (total++ < 9 && (x += 2) < 12);
out:
  for (int i = 0; i < 5; i++, i > 1 && total++) {
    if (i == 2)
      continue;
    total += i;
  }
  do { if (x & 1) break; total *= 2; } while (0);
  return total;
}

#pragma hmpp probe codelet, target=CUDA, args[out].size={RESULTS}
static void probe(int x, float f, int n, int m, float grid[n][m], double *out) {
  int a[6] = {1, 2, 3}, i = 0, state = x + 1;
  unsigned u = x;
  signed char small = 120;

  a[i++] = 7;
  a[++i] += 4;
  PUT(a[0] + a[2]);
  PUT((i++, i * 10));
  PUT(i-- ? i : -1);
  i = twice(i++);
  PUT(i);
  PUT(a[1]++);
  PUT(above(level++));
  a[4] = a[5] = small += 10;
  PUT(a[4] + a[1]);
  PUT(x > 2 && next(&state) > 20);
  PUT(x > 2 || (state += 3));
  PUT(x & 1 ? next(&state) : state--);
  PUT(x ?: 9);
  PUT(LARGER(state, 30));
  while ((i = next(&state)) > 20 && calls < 9)
    PUT(i);
  int order[3] = {i, i++, i};
  PUT(order[0] + 10 * order[1] + 100 * order[2]);

  PUT(-1 < u);
  PUT(-1L < u);
  PUT((long)x * 2000000000);
  PUT((float)x / 3);
  PUT(x / 3 * 0.5f);
  PUT((double)f * f);
  PUT(f * f);
  PUT(1L << (x + 31));
  PUT(- -x - -1);
  PUT(~(x < 3));
  PUT((unsigned char)(x - 9) >> 1);
  PUT((-2147483647 - 1) / (x + 1));
  PUT((_Bool)f + (_Bool)(x * 256));
  i = 7;
  i *= 0.5;
  PUT(i);
  u -= 5L;
  PUT(u);
  PUT(sizeof(x < 1) + sizeof 'a' + sizeof grid[0]);
  PUT("hmpp"[x & 3]);

  Packet packet = {x, 100, -3, 2, {1, 2}, {.bytes = {1, 0, 2}}};
  PUT(packet.low - packet.high);
  PUT((unsigned)packet.low - packet.high);
  PUT((x ? packet.low : packet.sign) - 9 + abs(packet.high));
  PUT(packet.low += 6);
  packet.high /= -2;
  PUT(packet.high + packet.sign + packet.flag + packet.whole);
  PUT(bump(packet).low + bump(packet).cells[1]);
  packet = (Packet){.cells[2] = 5};
  PUT(packet.cells[2] + packet.whole);

  PUT(sqrt(f));
  PUT(sqrtf(f));
  PUT(abs(x - 4) + labs(-x) + llround(f) + ldexp(f, x));
  PUT(isnan(f / 0.0f * 0) != 0);
  PUT(isinf(-f / 0.0f));
  PUT(isfinite(f) && isnormal(f) && !signbit(f) && isless(f, INFINITY));
  PUT(fpclassify(weights[x % width]));
  PUT(fmaxf(f, NAN) + weights[1] * settings.scale + settings.shift);

  float(*rows)[m] = grid + 1;
  float fixed[2][3] = {{1, 2, 3}, {4, 5, 6}};
  float *both[2] = {grid[0], fixed[1]};
  PUT(rows[0][1] + (rows - grid) + *(*(grid + 1) + 2));
  PUT(row(m, grid, 1)[1] + corner(n, m, grid) + corner(2, width, fixed));
  PUT(both[x & 1][2]);
  float all = 0;
  for (int k = 0; k < 6; k++)
    all += (&fixed[0][0])[k];
  PUT(all);
  rows--;
  (*rows)[0] += 1;
  sometimes(-1);
  PUT(jumps(x));
}

int main(void) {
  for (int x = 0; x < 8; x++) {
    double results[RESULTS] = {0};
    float grid[3][4];
    for (int i = 0; i < 12; i++)
      grid[i / 4][i % 4] = i * i;
    calls = 0;
#pragma hmpp probe callsite
    probe(x, 1.1f + x, 3, 4, grid, results);
    for (int i = 0; i < 70; i++)
      printf("%d.%d: %.17g\n", x, i, results[i]);
    printf("%d %d %d %g\n", level, calls, history[1], grid[0][0]);
  }
  return 0;
}
