/* Checks and times examples/pipeline, and each of its stages alone. Arguments: MiB, chunks, rounds.
 */
#include "../examples/pipeline/pipeline.h"
#include "measure.h"

#include <stdlib.h>

struct problem {
  int chunks;
  int n;
  int rounds;
  unsigned *in;
  unsigned *out;
};

static void whole(const void *problem) {
  const struct problem *p = problem;
  pipeline_run(p->chunks, p->n, p->rounds, p->in, p->out);
}

/* Each stage is queued as the pipeline queues it, two chunks at a time. */

// clang-format off
static void upload(const void *problem) {
  const struct problem *p = problem;
  long n = p->n;
  for (const unsigned *from = p->in; from < p->in + p->chunks * n; from += 2 * n) {
#pragma hmpp <pipeline> even advancedload, args[in], args[in].addr="from", asynchronous
#pragma hmpp <pipeline> odd advancedload, args[in], args[in].addr="from + n", asynchronous
  }
#pragma hmpp <pipeline> synchronize
}

static void compute(const void *problem) {
  const struct problem *p = problem;
  for (int chunk = 0; chunk < p->chunks; chunk += 2) {
#pragma hmpp <pipeline> even callsite, asynchronous
    scramble(p->n, p->rounds, p->in, p->out);
#pragma hmpp <pipeline> odd callsite, asynchronous
    scramble(p->n, p->rounds, p->in + p->n, p->out + p->n);
  }
#pragma hmpp <pipeline> synchronize
}

static void download(const void *problem) {
  const struct problem *p = problem;
  long n = p->n;
  for (unsigned *to = p->out; to < p->out + p->chunks * n; to += 2 * n) {
#pragma hmpp <pipeline> even delegatedstore, args[out], args[out].addr="to", asynchronous
#pragma hmpp <pipeline> odd delegatedstore, args[out], args[out].addr="to + n", asynchronous
  }
#pragma hmpp <pipeline> synchronize
}
// clang-format on

/* All would take the host minutes, so this takes every 251st word and both ends of each chunk. */
static long count_wrong(const struct problem *p) {
  long wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
  for (long chunk = 0; chunk < p->chunks; chunk++) {
    for (long step = 0; step < p->n + 251; step += 251) {
      long at = chunk * p->n + (step < p->n ? step : p->n - 1);
      unsigned expected = 0;
      scramble(1, p->rounds, p->in + at, &expected);
      wrong += p->out[at] != expected;
    }
  }
  return wrong;
}

int main(int argc, char **argv) {
  long words = positive_argument(argc, argv, 1) << 18;
  long chunks = positive_argument(argc, argv, 2);
  if (chunks % 2 != 0 || chunks > words)
    fail("pipeline: the number of chunks must be even, and at most %ld", words);
  struct problem p = {(int)chunks, (int)(words / chunks), (int)positive_argument(argc, argv, 3),
                      (void *)random_floats(words, 1), (void *)random_floats(words, 2)};
  whole(&p);
  long wrong = count_wrong(&p);
  if (wrong != 0)
    fail("pipeline: %ld results are wrong", wrong);

  print_median("pipeline", whole, &p);
  print_median("upload", upload, &p);
  print_median("compute", compute, &p);
  print_median("download", download, &p);
  pipeline_release();
  free(p.in);
  free(p.out);
  return 0;
}
