#include "solve.h"

void solve(int n, int entries, const int start[n + 1], const int column[entries],
           const double value[entries], const double b[n], double tolerance, int most, double x[n],
           double r[n], double d[n], double q[n], int iterations[1]) {
  double norm = 0;
  for (int i = 0; i < n; i++) {
    x[i] = 0;
    r[i] = d[i] = b[i];
    norm += b[i] * b[i];
  }
  double goal = tolerance * tolerance * norm;
  int done = 0;
  for (; done < most && norm > goal; done++) {
    double curvature = 0;
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = start[i]; k < start[i + 1]; k++)
        sum += value[k] * d[column[k]];
      q[i] = sum;
      curvature += d[i] * sum;
    }
    double alpha = norm / curvature;
    double next = 0;
    for (int i = 0; i < n; i++) {
      x[i] += alpha * d[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    double beta = next / norm;
    for (int i = 0; i < n; i++)
      d[i] = r[i] + beta * d[i];
    norm = next;
  }
  iterations[0] = done;
}
