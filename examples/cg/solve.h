#ifndef SOLVE_H
#define SOLVE_H

/* Solves A x = b by conjugate gradients, for a symmetric and positive definite A in compressed
   sparse rows. It stops when the residual is `tolerance` times b, or after `most` iterations. */
#pragma hmpp cg codelet, target=CUDA, args[x;iterations].io=out, args[r;d;q].io=none
void solve(int n, int entries, const int start[n + 1], const int column[entries],
           const double value[entries], const double b[n], double tolerance, int most, double x[n],
           double r[n], double d[n], double q[n], int iterations[1]);

#endif
