/* GNU C's extensions, and C11's. */
/* expect: parallel */
// RUN: %check-program %s
#include <stddef.h>
#include <stdio.h>
#include <uchar.h>
#define N 90

#define larger(a, b)                                                                               \
  ({                                                                                               \
    __label__ out;                                                                                 \
    __auto_type first = (a);                                                                       \
    typeof(b) second = (b);                                                                        \
    if (first > second)                                                                            \
      goto out;                                                                                    \
    first = second;                                                                                \
  out:;                                                                                            \
    first;                                                                                         \
  })

struct pair {
  int key;
  short values[3];
};

static inline __attribute__((always_inline)) int second_of(const int list[static 2]) {
  return list[1];
}

#pragma hmpp extended codelet, target=CUDA, args[in].size={n}
static void extended(int n, const struct pair *__restrict__ in, long out[const n]) {
  static const char kinds[16] = {[1 ... 4] = 2, [9] = 5, 6};
  for (int i = 0; i < n; i++) {
    _Static_assert(sizeof(struct pair) == 12, "");
    _Alignas(8) long sum = larger(in[i].key, 0b10100) + larger(i, 40);
    const void *bytes = &in[i];
    sum += *(const short *)(bytes + offsetof(struct pair, values[1]));
    sum += i % 3 ?: kinds[i % 16];
    switch (i) {
      int unset;
    case 10 ... 19:
      unset = 7;
      sum += unset;
      __attribute__((fallthrough));
    default:
      sum += second_of((int[]){i, -i}) + u"é\e"[i % 2] + L'x' + __func__[i % 4];
    }
    __asm__ volatile("" ::: "memory");
    sum += __builtin_choose_expr(__builtin_types_compatible_p(long, typeof(sum)), 1, "no");
    int $count = (struct pair){.values[2] = i, key: 1}.values[2];
    out[i] = sum + $count + __builtin_constant_p(3) + (long)__builtin_fabsf(-0x1.8p1f);
  }
}

int main(void) {
  static struct pair in[N];
  static long out[N];
  for (int i = 0; i < N; i++)
    in[i] = (struct pair){i % 31, {1, i, 3}};
#pragma hmpp extended callsite
  extended(N, in, out);
  for (int i = 0; i < N; i++)
    printf("%ld\n", out[i]);
  return 0;
}
