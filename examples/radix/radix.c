/* Sorts keys, with their values, by one stable split for each bit.
     hmppc gcc -O2 radix.c -o radix
     ./radix [COUNT [BITS]] */
#include <stdio.h>
#include <stdlib.h>

/* Those without the bit come first, and both parts keep their order. */
static void split(int n, int bit, const unsigned *keys, const int *values, unsigned *to_keys,
                  int *to_values) {
  int high = 0;
  for (int i = 0; i < n; i++)
    high += !(keys[i] >> bit & 1);
  int low = 0;
  for (int i = 0; i < n; i++) {
    if (keys[i] >> bit & 1) {
      to_keys[high] = keys[i];
      to_values[high++] = values[i];
    } else {
      to_keys[low] = keys[i];
      to_values[low++] = values[i];
    }
  }
}

/* Each pass goes to the spare arrays and back. */
#pragma hmpp sort codelet, target=CUDA, args[spare_keys, spare_values].io=none
static void sort(int n, int bits, unsigned keys[n], int values[n], unsigned spare_keys[n],
                 int spare_values[n]) {
  for (int bit = 0; bit < bits; bit += 2) {
    split(n, bit, keys, values, spare_keys, spare_values);
    split(n, bit + 1, spare_keys, spare_values, keys, values);
  }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 4000000;
  int bits = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 32;
  if (n < 1 || bits < 1 || bits > 32) {
    fprintf(stderr, "usage: %s [COUNT [BITS]], with 1 to 32 bits\n", argv[0]);
    return 2;
  }
  unsigned *keys = calloc(2L * n, sizeof *keys);
  int *values = calloc(2L * n, sizeof *values);
  if (!keys || !values) {
    perror("radix");
    return 1;
  }
  unsigned state = 1;
  for (int i = 0; i < n; i++) {
    state = state * 1664525 + 1013904223;
    keys[i] = state >> (32 - bits);
    values[i] = i;
  }

#pragma hmpp sort callsite
  sort(n, bits, keys, values, keys + n, values + n);

  int misplaced = 0;
  unsigned long digest = 0;
  for (int i = 0; i < n; i++) {
    misplaced += i > 0 && (keys[i - 1] == keys[i] ? values[i - 1] >= values[i] : keys[i - 1] > keys[i]);
    digest = (digest * 1048583 + keys[i]) * 31 + (unsigned)values[i];
  }
  printf("%d keys, %d out of order, digest %lu\n", n, misplaced, digest);
  free(keys);
  free(values);
  return misplaced != 0;
}
