// RUN: %check-program -Wno-hmpp-double-promotion %s -lm
// RUN: env HMPP_EMULATOR_SEED=1 %check-program --fp=strict -Wno-hmpp-double-promotion %s -lm
/* Probes: extremes in each spelling, with ties, zeros of both signs and NaNs; and the other operators. */
/* expect: parallel ran:extremes_segments ran:located_segments ran:pivot_segments ran:residual_segments ran:operators_segments ran:nearest_segments ran:helped_segments ran:both_segments ran:in_memory_segments ran:from_first_segments */
#include "../planner/Inputs/arrays.h"

#include <math.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

#pragma hmpp extremes codelet, target=CUDA
static void extremes(int n, const float x[n + 1], float found[8])
{
    float a = found[0], b = a, c = a, d = a, e = a, f = a, g = a, h = a;
    for (int i = 0; i < n; i++) {
        if (x[i] > a)
            a = x[i];
        if (b >= x[i])
            b = x[i];
        c = MAX(c, x[i]);
        d = MAX(x[i], d);
        e = MIN(e, x[i]);
        f = fmaxf(f, x[i] + 1.5f);
        g = fmin(fabs(x[i]) + 1, g);
        h = MAX(fabs(x[i]), h);
    }
    found[0] = a, found[1] = b, found[2] = c, found[3] = d;
    found[4] = e, found[5] = f, found[6] = g, found[7] = h;
}

#pragma hmpp located codelet, target=CUDA
static void located(int n, const float x[n + 1], const short tag[n + 1], int found[5])
{
    float high = -2, low = 2, odd = -INFINITY;
    int first = -1, last = -1, kept = -1;
    short first_tag = 0;
    for (int i = n - 1; i >= 0; i--) {
        float value = x[i];
        if (value > high) {
            first = i;
            high = value;
            first_tag = tag[i];
        }
        if (value <= low)
            low = value, last = i;
        if (i % 2 && !(odd >= value))
            odd = value, kept = i;
    }
    found[0] = first, found[1] = last, found[2] = first_tag, found[3] = kept, found[4] = odd != odd;
}

#pragma hmpp pivot codelet, target=CUDA
static int pivot(int n, int k, const float x[n + 1])
{
    int p = k;
    for (int i = k + 1; i < n; i++)
        if (fabsf(x[i]) > fabsf(x[p]))
            p = i;
    return p;
}

/* The result steers the next loop without a trip to the host. */
#pragma hmpp residual codelet, target=CUDA
static void residual(int m, int n, const float x[m * n + 1], float y[m * n + 1], int found[2])
{
    float worst = 0;
    int row = 0, column = 0;
    for (int i = 1; i < m; i++)
        for (int j = 1; j < n; j++) {
            y[i * n + j] = x[(i - 1) * n + j] - x[i * n + j - 1];
            if (y[i * n + j] > worst)
                worst = y[i * n + j], row = i, column = j;
        }
    for (int i = 0; i < m * n; i++)
        y[i] += worst;
    found[0] = row, found[1] = column;
}

#pragma hmpp operators codelet, target=CUDA
static void operators(int n, const short tag[n + 1], int found[8])
{
    int all = 7, any = 5, bits = -1;
    unsigned hash = 17, product = 3;
    signed char small = 1;
    _Bool seen = 0;
    short least = 2;
    for (int i = 0; i < n; i += 3) {
        if (tag[i] != 0)
            all = all && tag[i] > -4;
        if (tag[i] > 4)
            any = any || tag[i];
        bits &= tag[i] | 0x55;
        hash = (hash << 5) - hash + tag[i];
        product *= 2 * tag[i] + 1;
        small -= tag[i];
        seen |= tag[i] & 4;
        least = MIN(least, tag[i]);
    }
    found[0] = all, found[1] = any, found[2] = bits, found[3] = hash;
    found[4] = product, found[5] = small, found[6] = seen, found[7] = least;
}

#pragma hmpp nearest codelet, target=CUDA
static int nearest(int points, int rank, const short tag[points * rank + 1])
{
    int best = 1 << 30, where = -1;
    for (int p = 0; p < points; p++) {
        int distance = 0;
        for (int d = 0; d < rank; d++)
            distance += (tag[p * rank + d] - d) * (tag[p * rank + d] - d);
        if (distance < best)
            best = distance, where = p;
    }
    return where;
}

static float smaller(float left, float right)
{
    if (left < right)
        return left;
    return right;
}

#pragma hmpp helped codelet, target=CUDA
static void helped(int n, const float x[n + 1], const short tag[n + 1], float found[2])
{
    float low = found[0], high = low;
    for (int i = 0; i < n; i++) {
        low = smaller(low, x[i]);
        high = MAX(MAX(high, x[i]), tag[i] * 0.5f);
    }
    found[0] = low, found[1] = high;
}

/* If `high` starts below `low`, the `else` matters. */
#pragma hmpp both codelet, target=CUDA
static void both(int n, float high, float low, const float x[n + 1], float found[2])
{
    for (int i = 0; i < n; i++)
        if (x[i] + i > high)
            high = x[i] + i;
        else if (x[i] + i < low)
            low = x[i] + i;
    found[0] = low, found[1] = high;
}

#pragma hmpp in_memory codelet, target=CUDA
static void in_memory(int n, const short tag[n + 1], int *best, int *where)
{
    *where = -1;
    for (int i = 0; i < n; i++)
        if (tag[i] > *best)
            *best = tag[i], *where = i;
}

#pragma hmpp from_first codelet, target=CUDA
static int from_first(int n, const float x[n + 1])
{
    float best = 0;
    int where = -1;
    for (int i = 0; i < n; i++)
        if (i % 1000 == 0 || x[i] < best)
            best = x[i], where = i;
    return where;
}

static void show_two(const float found[2])
{
    printf("%g %g ", found[0] == found[0] ? found[0] : 99, found[1] == found[1] ? found[1] : 99);
}

static void check(int n, int nan_at, float scale, float seed)
{
    float *x = filled_float(n + 1, n), *y = filled_float(n + 1, 2), found[8] = {seed};
    short *tag = filled_short(n + 1, n + 5);
    int places[8] = {0};
    for (int i = 0; i < n; i++)
        x[i] *= scale;
#pragma hmpp residual callsite
    residual(n / 700, 700, x, y, places);
    printf("%d %d ", places[0], places[1]);
    show_float("y", y, n);
    x[nan_at] = NAN;
#pragma hmpp extremes callsite
    extremes(n, x, found);
    for (int k = 0; k < 8; k++)
        printf("%g ", found[k] == found[k] ? found[k] : 99);
#pragma hmpp located callsite
    located(n, x, tag, places);
    show_int("located", places, 5);
#pragma hmpp operators callsite
    operators(n, tag, places);
    show_int("operators", places, 8);
#pragma hmpp pivot callsite
    places[0] = pivot(n, n / 3, x);
#pragma hmpp nearest callsite
    places[1] = nearest(n / 9, 9, tag);
    printf("%d %d\n", places[0], places[1]);
    found[0] = seed;
#pragma hmpp helped callsite
    helped(n, x, tag, found);
    show_two(found);
#pragma hmpp both callsite
    both(n, seed, 5, x, found);
    show_two(found);
    places[0] = 0;
#pragma hmpp in_memory callsite
    in_memory(n, tag, &places[0], &places[1]);
#pragma hmpp from_first callsite
    places[2] = from_first(n, x);
    show_int("places", places, 3);
}

int main(void)
{
    check(0, 0, 1, 3);
    check(1, 0, 1, 3);
    check(40, 38, 1, 9);
    check(2800, 2800, 0, -0.0f);
    check(2801, 2795, 1, NAN);
    check(3001, 1000, 1, -INFINITY);
    return 0;
}
