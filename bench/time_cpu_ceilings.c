/* What this machine's cores can do: multiply-adds in double precision, and copying.
   gcc -O3 -march=native -fopenmp time_cpu_ceilings.c */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { LANES = 4, CHAINS = 12, ROUNDS = 100000000, COPIED = 1 << 25, TRIALS = 5 };

typedef double Vector __attribute__((vector_size(LANES * sizeof(double))));

/* Each chain tends to 2 * step, which the caller checks. */
static double multiply_and_add(double step) {
  Vector chains[CHAINS];
  for (int chain = 0; chain < CHAINS; chain++)
    chains[chain] = (Vector){0, 1, 2, 3} + chain;
  for (int round = 0; round < ROUNDS; round++)
    for (int chain = 0; chain < CHAINS; chain++)
      chains[chain] = chains[chain] * 0.5 + step;
  double sum = 0;
  for (int chain = 0; chain < CHAINS; chain++)
    for (int lane = 0; lane < LANES; lane++)
      sum += chains[chain][lane];
  return sum / (CHAINS * LANES);
}

int main(void) {
  double *from = malloc(COPIED * sizeof *from);
  double *to = malloc(COPIED * sizeof *to);
  double arithmetic = 0;
  double copying = 0;
  int wrong = !from || !to;
  for (long at = 0; !wrong && at < COPIED; at++)
    from[at] = (double)at;

  for (int trial = 0; !wrong && trial < TRIALS; trial++) {
    double start = omp_get_wtime();
#pragma omp parallel reduction(| : wrong)
    wrong |= multiply_and_add(trial + 1) != 2 * (trial + 1);
    double middle = omp_get_wtime();
#pragma omp parallel for
    for (long at = 0; at < COPIED; at++)
      to[at] = from[at] + trial;
    double end = omp_get_wtime();
    wrong |= to[COPIED - 1] != COPIED - 1 + trial;

    double flops = 2.0 * LANES * CHAINS * ROUNDS * omp_get_max_threads() / (middle - start);
    double bytes = 2.0 * COPIED * sizeof *to / (end - middle);
    arithmetic = flops > arithmetic ? flops : arithmetic;
    copying = bytes > copying ? bytes : copying;
  }
  if (wrong)
    puts("WRONG");
  else
    printf("%d threads: %.1f GFLOP/s, copy %.1f GB/s\n", omp_get_max_threads(), arithmetic / 1e9,
           copying / 1e9);
  free(from);
  free(to);
  return wrong;
}
