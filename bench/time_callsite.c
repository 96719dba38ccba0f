/* Checks and times a synchronous callsite on resident data. Argument: calls in each timed run. */
#include "measure.h"

enum { WORDS = 128 };

static unsigned words[WORDS];
static unsigned calls_made;

#pragma hmpp tick codelet, target = CUDA, args[counts].transfer = manual
static void count(unsigned counts[WORDS]) {
  for (int at = 0; at < WORDS; at++)
    counts[at] += at;
}

static void call(const void *problem) {
  for (long left = *(const long *)problem; left > 0; left--) {
#pragma hmpp tick callsite
    count(words);
    calls_made++;
  }
}

int main(int argc, char **argv) {
  long calls = positive_argument(argc, argv, 1);
#pragma hmpp tick advancedload, args[counts]
  call(&calls);
#pragma hmpp tick delegatedstore, args[counts]
  for (int at = 0; at < WORDS; at++)
    if (words[at] != at * calls_made)
      fail("callsite: word %d is wrong", at);
  print_median("callsites", call, &calls);
  return 0;
}
