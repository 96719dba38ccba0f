#include "pipeline.h"

void scramble(int n, int rounds, const unsigned in[n], unsigned out[n]) {
  for (int i = 0; i < n; i++) {
    unsigned word = in[i];
    for (int round = 0; round < rounds; round++) {
      word = word * 1664525u + 1013904223u;
      word ^= word >> 15;
    }
    out[i] = word;
  }
}

/* Nothing waits until the end. The runtime orders the work by the buffers that it touches: a load
   waits only for the call that read the label's last chunk, and a call for the last store. */
void pipeline_run(int chunks, int n, int rounds, const unsigned *in, unsigned *out) {
  for (long chunk = 0; chunk < chunks; chunk++) {
    const unsigned *from = in + chunk * n;
    unsigned *to = out + chunk * n;
    if (chunk % 2 == 0) { /* NOLINT(bugprone-branch-clone): the labels differ. */
#pragma hmpp <pipeline> even advancedload, args[in], asynchronous
#pragma hmpp <pipeline> even callsite, asynchronous
      scramble(n, rounds, from, to);
#pragma hmpp <pipeline> even delegatedstore, args[out], asynchronous
    } else {
#pragma hmpp <pipeline> odd advancedload, args[in], asynchronous
#pragma hmpp <pipeline> odd callsite, asynchronous
      scramble(n, rounds, from, to);
#pragma hmpp <pipeline> odd delegatedstore, args[out], asynchronous
    }
  }
#pragma hmpp <pipeline> synchronize
}

void pipeline_release(void) {
#pragma hmpp <pipeline> release
}
