/* Recovers a tone from under a hum, a whistle and noise.
     hmppc gcc -O2 main.c filter.c -lfftw3 -lblas -lm -o filter
     ./filter [SAMPLES] */
#include "filter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Frequencies are in cycles over the whole signal. Built without hmppc, `band_pass` keeps its
   spectrum on the stack, which bounds the length. */
enum { HUM = 5, TONE = 100, WHISTLE = 450, FEWEST = 1024, MOST = 1 << 19 };

static double wave(int cycles, int at, int n) {
  return sin(2 * acos(-1) * cycles * at / n);
}

static double distance_from_tone(int n, const double *signal) {
  double squares = 0;
  for (int at = 0; at < n; at++)
    squares += pow(signal[at] - wave(TONE, at, n), 2);
  return sqrt(squares / n);
}

int main(int argc, char **argv) {
  char *end = "";
  long samples = argc > 1 ? strtol(argv[1], &end, 10) : 1 << 18;
  if (argc > 2 || *end != '\0' || samples < FEWEST || samples > MOST) {
    fprintf(stderr, "usage: %s [SAMPLES], from %d to %d\n", argv[0], FEWEST, MOST);
    return 2;
  }
  int n = (int)samples;
  double *signal = calloc(n, 2 * sizeof(double));
  if (!signal) {
    perror("filter");
    return 1;
  }
  double *filtered = signal + n;
  unsigned state = 1;
  for (int at = 0; at < n; at++) {
    state = state * 1664525U + 1013904223U;
    double noise = state / 2147483648.0 - 1;
    signal[at] = wave(TONE, at, n) + 2 * wave(HUM, at, n) + wave(WHISTLE, at, n) + noise;
  }

  double share;
#pragma hmpp band_pass callsite
  share = band_pass(n, TONE / 2.0, TONE * 2.0, signal, filtered);

  printf("%d samples: %.1f%% of the energy is left, and the error falls from %.4f to %.4f\n", n,
         100 * share, distance_from_tone(n, signal), distance_from_tone(n, filtered));
  free(signal);
  return 0;
}
