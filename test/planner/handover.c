// A call that is mostly serial leaves the device for the CPU, and only such a call does.
// RUN: %cc %s -o %t.original
// RUN: %t.original > %t.expected
// RUN: %hmppc --target=emulator --explain gcc -O1 %s -o %t 2>&1 | FileCheck %s --check-prefix=WHY --implicit-check-not='serial work'
// RUN: env HMPP_LOG=1 %t 2> %t.log | diff %t.expected -
// RUN: FileCheck %s --implicit-check-not=leaves < %t.log
// RUN: env HMPP_CHECK=1 %t | diff %t.expected -

// RUN: env HMPP_LOG=1 HMPP_TARGET=emulator %t 2> %t.log | diff %t.expected -
// RUN: FileCheck %s --check-prefix=STAYS --implicit-check-not='on cpu' < %t.log
// RUN: %hmppc --target=emulator --no-auto gcc -O1 %s -o %t.asked
// RUN: env HMPP_LOG=1 %t.asked 2>&1 | FileCheck %s --check-prefix=STAYS --implicit-check-not='on cpu'
// STAYS: kernel recur_serial{{.*}} on emulator
#include "Inputs/arrays.h"

#pragma hmpp <chain> group, target=CUDA
#pragma hmpp <chain> map, args[recur::x; scale::x]

// WHY: handover.c:[[@LINE+1]]:{{.*}} at sizes where its serial work would outweigh the rest
#pragma hmpp <chain> recur codelet, args[x].transfer=manual
static void recur(int rounds, int first, int n, int x[n], const int weights[n])
{
    for (int i = first; i < n; i++)
        x[i] += weights[i];
    for (int round = 0; round < rounds; round++)
        for (int i = first + 1; i < n; i++)
            x[i] = (x[i - 1] * x[n - 1] + x[i] + round) % 1009;
}

#pragma hmpp <chain> scale codelet, args[x].transfer=manual
static void scale(int n, int x[n])
{
    for (int i = 0; i < n; i++)
        x[i] *= 3;
}

// WHY: handover.c:[[@LINE+1]]:{{.*}} at sizes where its serial work would outweigh the rest
#pragma hmpp settle codelet, target=CUDA
static int settle(int sweeps, int n, int x[n], int m, int y[m])
{
    int passes = 0;
    do {
        for (int sweep = 0; sweep < sweeps; sweep++)
            for (int i = 1; i < n; i++)
                x[i] = (x[i - 1] * x[n - 1] + x[i] + 1) % 1009;
        for (int i = 0; i < m; i++)
            y[i] = (y[i] + x[i % n]) % 1009 / 3 % 11;
        passes++;
    } while (x[n - 1] % 2 == 0 && passes < 3);
    return passes;
}

// Nothing at the call bounds the work of these rows.
#pragma hmpp ragged codelet, target=CUDA
static void ragged(int rounds, int n, int x[n], const int lengths[n])
{
    for (int i = 0; i < n; i++)
        for (int step = 0; step < lengths[i]; step++)
            x[i] = x[i] * x[i] % 1009;
    for (int round = 0; round < rounds; round++)
        for (int i = 1; i < n; i++)
            x[i] = (x[i - 1] * x[n - 1] + x[i]) % 1009;
}

// Nor that of private copies of these bins, which rests on the size of their buffer.
#pragma hmpp tally codelet, target=CUDA
static void tally(int rounds, int n, const int x[n], int m, float bins[m])
{
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < n; i++)
            bins[abs(x[i] + round) % m] += 0.5f;
    for (int i = 1; i < m; i++)
        bins[i] = bins[i] > bins[i - 1] ? bins[i] - bins[i - 1] : bins[i];
}

// WHY: handover.c:[[@LINE+1]]:{{.*}} no loop of this codelet is parallel, so it runs on the CPU
#pragma hmpp alone codelet, target=CUDA
static void alone(int n, int x[n])
{
    for (int i = 1; i < n; i++)
        x[i] = (x[i - 1] * x[i - 1] + x[i]) % 1009;
}

int main(void)
{
    int n = 1000, m = 2000;
    int *x = FILLED(int, n, 1), *weights = FILLED(int, n, 2), *y = FILLED(int, m, 3);
#pragma hmpp <chain> recur advancedload, args[x], args[x].size={n}, args[x].addr="x"
    // CHECK: handover.c:[[@LINE+1]]: upload weights on emulator
#pragma hmpp <chain> recur callsite
    recur(2, 0, n, x, weights);
    // CHECK: kernel recur_serial{{.*}} on emulator
#pragma hmpp <chain> scale callsite
    scale(n, x);
    // CHECK: kernel scale{{.*}} on emulator

    // It works on what the device has, and the next kernel finds its results there.
    // CHECK: handover.c:[[@LINE+1]]: codelet 'recur' is mostly serial at these sizes, so it leaves emulator for the CPU
#pragma hmpp <chain> recur callsite, asynchronous
    recur(2000, 101, n, x, weights);
    // CHECK: kernel recur{{.*}} on cpu
#pragma hmpp <chain> recur synchronize
#pragma hmpp <chain> scale callsite
    scale(n, x);
    // CHECK: kernel scale{{.*}} on emulator
#pragma hmpp <chain> scale delegatedstore, args[x]
    show_int("chain", x, n);

    // CHECK: codelet 'settle' is mostly serial at these sizes, so it leaves emulator for the CPU
#pragma hmpp settle callsite
    int passes = settle(2000, n, x, m, y);
    // Here the parallel loop has most of the work.
#pragma hmpp settle callsite
    passes += settle(1, 2, x, m, y);
    // CHECK: kernel settle{{.*}} on emulator
    printf("%d passes\n", passes);
    show_int("settled", y, m);

#pragma hmpp ragged callsite
    ragged(2000, n, x, weights);
    // CHECK: kernel ragged{{.*}} on emulator
    show_int("ragged", x, n);

    float bins[7] = {0};
#pragma hmpp tally callsite
    tally(2, n, x, 7, bins);
    // CHECK: kernel tally{{.*}} on emulator
    show_float("tally", bins, 7);

    // CHECK: handover.c:[[@LINE+1]]: upload x on cpu
#pragma hmpp alone callsite
    alone(n, x);
    show_int("alone", x, n);
    return 0;
}
