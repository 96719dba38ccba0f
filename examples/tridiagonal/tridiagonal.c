/* Solves a batch of tridiagonal systems by the Thomas algorithm.
     hmppc gcc -O2 tridiagonal.c -lm -o tridiagonal
     ./tridiagonal [SYSTEMS [UNKNOWNS]] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The system is the last subscript, so neighbouring threads touch neighbouring elements. `x` comes
   in as the right-hand sides. */
#pragma hmpp solve codelet, target=CUDA, args[scaled].io=none
static void solve(int systems, int n, const double lower[n][systems],
                  const double diagonal[n][systems], const double upper[n][systems],
                  double x[n][systems], double scaled[n][systems]) {
  for (int s = 0; s < systems; s++) {
    scaled[0][s] = upper[0][s] / diagonal[0][s];
    x[0][s] /= diagonal[0][s];
    for (int i = 1; i < n; i++) {
      double pivot = diagonal[i][s] - lower[i][s] * scaled[i - 1][s];
      scaled[i][s] = upper[i][s] / pivot;
      x[i][s] = (x[i][s] - lower[i][s] * x[i - 1][s]) / pivot;
    }
    for (int i = n - 2; i >= 0; i--)
      x[i][s] -= scaled[i][s] * x[i + 1][s];
  }
}

static double solution(int i, int s) {
  return sin(0.1 * i + s);
}

int main(int argc, char **argv) {
  int systems = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 32768;
  int n = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 256;
  if (systems < 1 || n < 1) {
    fprintf(stderr, "usage: %s [SYSTEMS [UNKNOWNS]]\n", argv[0]);
    return 2;
  }
  double(*lower)[systems] = calloc((size_t)n * systems, 5 * sizeof(double));
  if (!lower) {
    perror("tridiagonal");
    return 1;
  }
  double(*diagonal)[systems] = lower + n;
  double(*upper)[systems] = diagonal + n;
  double(*x)[systems] = upper + n;
  double(*scaled)[systems] = x + n;
  for (int i = 0; i < n; i++) {
    for (int s = 0; s < systems; s++) {
      lower[i][s] = i > 0 ? -1 - 0.1 * (s % 5) : 0;
      upper[i][s] = i < n - 1 ? -1 + 0.1 * (i % 3) : 0;
      diagonal[i][s] = 3 + s % 4;
      x[i][s] = lower[i][s] * solution(i - 1, s) + diagonal[i][s] * solution(i, s) +
                upper[i][s] * solution(i + 1, s);
    }
  }

#pragma hmpp solve callsite
  solve(systems, n, (void *)lower, (void *)diagonal, (void *)upper, x, scaled);

  long wrong = 0;
  for (int i = 0; i < n; i++)
    for (int s = 0; s < systems; s++)
      wrong += !(fabs(x[i][s] - solution(i, s)) < 1e-13);
  printf("%d systems of %d unknowns, %ld off by more than 1e-13\n", systems, n, wrong);
  free(lower);
  return wrong != 0;
}
