/* Solves a dense system to double accuracy, with all of its cubic work in single precision.
     hmppc gcc -O2 refinement.c -lm -o refinement
     ./refinement [UNKNOWNS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Leaves L below the diagonal and U on and above it. A dominant diagonal needs no pivoting. */
static void factorise(int n, float lu[n][n]) {
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++)
      lu[i][k] /= lu[k][k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        lu[i][j] -= lu[i][k] * lu[k][j];
  }
}

static void substitute(int n, float lu[n][n], float v[n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++)
      v[i] -= lu[i][k] * v[k];
  for (int k = n - 1; k >= 0; k--) {
    v[k] /= lu[k][k];
    for (int i = 0; i < k; i++)
      v[i] -= lu[i][k] * v[k];
  }
}

/* Each round takes the residual in double, and solves for its correction in float. */
#pragma hmpp solve codelet, target=CUDA, args[x].io=out, args[lu].io=none
static void solve(int n, int rounds, const double a[n][n], const double b[n], double x[n],
                  float lu[n][n]) {
  float correction[n];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      lu[i][j] = (float)a[i][j];
  factorise(n, lu);

  for (int i = 0; i < n; i++)
    x[i] = 0;
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; i < n; i++) {
      double residual = b[i];
      for (int j = 0; j < n; j++)
        residual -= a[i][j] * x[j];
      correction[i] = (float)residual;
    }
    substitute(n, lu, correction);

    double change = 0;
    double size = 0;
    for (int i = 0; i < n; i++) {
      x[i] += correction[i];
      change = fmax(change, fabsf(correction[i]));
      size = fmax(size, fabs(x[i]));
    }
    if (change <= 1e-13 * size)
      break;
  }
}

static double solution(int i) {
  return 1 + 1.0 / (i + 3);
}

/* The digits of the error differ from one target to another, but its class does not. */
static void report(const char *method, int n, const double *x) {
  double error = 0;
  for (int i = 0; i < n && !isnan(error); i++)
    if (!(fabs(x[i] - solution(i)) <= error))
      error = fabs(x[i] - solution(i));
  printf("%s: %s accuracy\n", method, error < 1e-13 ? "double" : error < 1e-4 ? "single" : "no");
}

int main(int argc, char **argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
  if (n < 1) {
    fprintf(stderr, "usage: %s [UNKNOWNS]\n", argv[0]);
    return 2;
  }
  double *a = calloc((size_t)n * ((size_t)n + 2), sizeof(double));
  void *lu = calloc((size_t)n * n, sizeof(float));
  if (!a || !lu) {
    perror("refinement");
    return 1;
  }
  double *b = a + (size_t)n * n;
  double *x = b + n;
  for (int i = 0; i < n; i++) {
    double *row = a + (size_t)i * n;
    for (int j = 0; j < n; j++) {
      row[j] = i == j ? 4 : sin(i + 2.0 * j) / (1.0 + (double)(i - j) * (i - j));
      b[i] += row[j] * solution(j);
    }
  }

#pragma hmpp solve callsite
  solve(n, 1, (void *)a, b, x, lu);
  report("one solve in float", n, x);
#pragma hmpp solve callsite
  solve(n, 10, (void *)a, b, x, lu);
  report("refined", n, x);

  free(a);
  free(lu);
  return 0;
}
