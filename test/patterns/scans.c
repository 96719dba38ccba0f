// RUN: %check-program %s
// RUN: env HMPP_EMULATOR_SEED=1 %check-program %s
/* Probes: running values in scalars and in memory, and cursors in each spelling. */
/* expect: parallel ran:in_place_scan ran:offsets_scan ran:running_scan ran:segments_scan ran:rows_scan ran:sides_scan ran:stepped_scan ran:expand_scan ran:branched_scan ran:slots_scan */
#include "../planner/Inputs/arrays.h"

typedef struct { int place; float value; } Entry;

#pragma hmpp in_place codelet, target=CUDA
static void in_place(int n, double a[n + 1], int b[n + 1])
{
    for (int i = 1; i < n; i++)
        a[i] += a[i - 1];
    for (int i = n - 2; i >= 0; i--)
        b[i] = b[i + 1] > b[i] + i % 50 ? b[i + 1] : b[i] + i % 50;
}

#pragma hmpp offsets codelet, target=CUDA
static int offsets(const int *length, int count[*length + 1])
{
    int total = 0;
    for (int i = 0; i < *length; i++) {
        int next = total + count[i];
        int own = total;
        total = next;
        count[i] = own;
    }
    return total;
}

#pragma hmpp running codelet, target=CUDA
static void running(int n, const float x[n + 1], float high[n + 1], int where[n + 1], float y[n + 1])
{
    float best = -9, latest = 0.5f;
    int at = -1;
    for (int i = 0; i < n; i++) {
        if (x[i] + i / 300 >= best)
            best = x[i] + i / 300, at = i;
        if (x[i] == 4)
            latest = i;
        high[i] = best;
        where[i] = at;
        y[i] = latest;
    }
}

#pragma hmpp segments codelet, target=CUDA
static void segments(int n, const int head[n + 1], const float x[n + 1], float sum[n + 1], float y[n + 1])
{
    for (int i = 0; i < n; i++)
        sum[i] = i == 0 || head[i] % 211 == 0 ? x[i] : sum[i - 1] + x[i];
    float low = 1;
    for (int i = 0; i < n; i++) {
        if (i % 700 == 650)
            low = 9;
        if (x[i] + i % 5 < low)
            low = x[i] + i % 5;
        y[i] = low;
    }
}

#pragma hmpp rows codelet, target=CUDA
static int rows(int m, int n, const float x[m * n + 1], Entry out[m * n + 1])
{
    int count = 0;
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            if (x[i * n + j] <= 1)
                continue;
            out[count].place = i * n + j;
            out[count].value = x[i * n + j];
            count++;
        }
    return count;
}

/* Where `end` is too low the two sides meet, and the later store must win. */
#pragma hmpp sides codelet, target=CUDA
static void sides(int n, int end, const int key[n + 1], int out[n + 1])
{
    int low = 0, high = end;
    for (int i = 0; i < n; i++)
        if (key[i] & 1)
            out[low++] = key[i] + i;
        else
            out[--high] = key[i] - i;
}

#pragma hmpp stepped codelet, target=CUDA
static long stepped(int n, const int key[n + 1], int out[2 * n + 1])
{
    int *next = out;
    for (int i = 0; i < n; i++)
        if (key[i] % 3 == 0) {
            *next++ = i;
            *next++ = key[i];
        }
    return next - out;
}

#pragma hmpp expand codelet, target=CUDA
static void expand(int n, const int key[n + 1], int out[4 * n + 1])
{
    unsigned k = 0;
    for (int i = 0; i < n; i++)
        for (int copy = 0; copy < (key[i] & 3); copy++)
            out[++k] = i + copy;
}

#pragma hmpp branched codelet, target=CUDA
static void branched(int n, const int key[n + 1], int sum[n + 1])
{
    for (int i = 0; i < n; i++)
        if (i == 0 || key[i] == 4)
            sum[i] = key[i];
        else
            sum[i] = sum[i - 1] + key[i];
}

#pragma hmpp slots codelet, target=CUDA
static void slots(int n, const int key[n + 1], Entry out[n + 1], int from[n + 1], int *count)
{
    int k = 0;
    *count = 0;
    for (int i = 0; i < n; i++)
        if (key[i] > 0) {
            Entry *entry = &out[k++];
            entry->place = i;
            entry->value = key[i];
        } else {
            int slot = (*count)++;
            from[slot] = i + slot;
        }
}

/* The sides meet, which a counter that starts at the greatest `unsigned` must not hide. */
#pragma hmpp wrapped codelet, target=CUDA
static void wrapped(int n, const int key[n + 1], int out[2 * n + 1])
{
    unsigned low = -1, high = n / 4;
    for (int i = 0; i < n; i++)
        if (key[i] & 1)
            out[++low] = i;
        else
            out[high++] = i;
}

static void check(int n)
{
    double *a = filled_double(n + 1, 1);
    int *b = filled_int(n + 1, 2), *key = filled_int(n + 1, 3), *out = filled_int(4 * n + 1, 4), count;
    float *x = filled_float(n + 1, 5), *y = filled_float(n + 1, 6), *z = filled_float(n + 1, 7);
    Entry *entries = calloc(n + 1, sizeof *entries);
#pragma hmpp in_place callsite
    in_place(n, a, b);
#pragma hmpp offsets callsite
    count = offsets(&n, b);
    show_double("a", a, n), show_int("b", b, n), printf("%d\n", count);
#pragma hmpp running callsite
    running(n, x, y, out, z);
    show_float("high", y, n), show_int("where", out, n), show_float("latest", z, n);
#pragma hmpp segments callsite
    segments(n, b, x, y, z);
    show_float("sum", y, n), show_float("low", z, n);
#pragma hmpp rows callsite
    count = rows(n / 600, 600, x, entries);
    show_int("entries", entries, 2 * n), printf("%d\n", count);
    for (int end = n; end >= n - n / 8 && end > 0; end -= n / 8 + !(n / 8)) {
#pragma hmpp sides callsite
        sides(n, end, key, out);
        show_int("sides", out, n);
    }
    long length;
#pragma hmpp stepped callsite
    length = stepped(n, key, out);
    show_int("stepped", out, 2 * n), printf("%ld\n", length);
#pragma hmpp expand callsite
    expand(n, key, out);
    show_int("expanded", out, 4 * n);
#pragma hmpp branched callsite
    branched(n, key, out);
    show_int("branched", out, n);
#pragma hmpp slots callsite
    slots(n, key, entries, out, &count);
    show_int("slots", entries, 2 * n), show_int("from", out, count);
#pragma hmpp wrapped callsite
    wrapped(n, key, out);
    show_int("wrapped", out, 2 * n);
}

int main(void)
{
    check(0);
    check(1);
    check(33);
    check(2403);
    return 0;
}
