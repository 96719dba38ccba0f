/* Runs the pipeline, and prints a digest of its output.
     hmppc gcc -O2 main.c pipeline.c -o pipeline
     ./pipeline [CHUNKS [WORDS [ROUNDS]]] */
#include "pipeline.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Zero unless all of the text is a positive int. */
static int count_in(const char *text) {
  char *end;
  long value = strtol(text, &end, 10);
  return *end == '\0' && value > 0 && value <= INT_MAX ? (int)value : 0;
}

int main(int argc, char **argv) {
  int chunks = argc > 1 ? count_in(argv[1]) : 16;
  int n = argc > 2 ? count_in(argv[2]) : 1 << 20;
  int rounds = argc > 3 ? count_in(argv[3]) : PIPELINE_ROUNDS;
  if (argc > 4 || !chunks || !n || !rounds) {
    fprintf(stderr, "usage: %s [CHUNKS [WORDS [ROUNDS]]], each a positive number\n", argv[0]);
    return 2;
  }
  long count = (long)chunks * n;
  unsigned *in = calloc(count, 2 * sizeof(unsigned));
  if (!in) {
    perror("pipeline");
    return 1;
  }
  unsigned *out = in + count;
  for (long at = 0; at < count; at++)
    in[at] = (unsigned)at;

  pipeline_run(chunks, n, rounds, in, out);
  pipeline_release();

  unsigned long long digest = 0;
  for (long at = 0; at < count; at++)
    digest = digest * 1048583 + out[at];
  printf("%d chunks of %d words: %016llx\n", chunks, n, digest);
  free(in);
  return 0;
}
