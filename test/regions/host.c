/* Regions that must stay on the host say why, and still run as written. */
// RUN: %hmppc --target=emulator %cc -Wall -Wextra -Wshadow -pedantic %s -o %t 2>%t.err
// RUN: FileCheck %s --input-file=%t.err --implicit-check-not=warning:
// RUN: %cc %s -o %t.plain && diff <(%t) <(%t.plain)
#include <stdio.h>

static int a[9], b[9];

static int leaves(int n) {
  for (int round = 0; round < 4; round++) {
#pragma hmpp region
    {
      a[round] += n;
      if (round == 1)
        // CHECK: host.c:[[@LINE+1]]:9: warning: {{.*}}this 'continue' leaves the region
        continue;
      a[round] *= 2;
    }
#pragma hmpp region
    if (a[round] > 20)
      // CHECK: host.c:[[@LINE+1]]:7: warning: {{.*}}this 'return' leaves the region
      return round;
  }
  return -1;
}

static void enters(int n) {
  if (n)
    goto middle;
#pragma hmpp region
  {
    a[0] = 1;
  // CHECK: host.c:[[@LINE+1]]:3: warning: {{.*}}a jump from outside enters the region here
  middle:
    a[1]++;
  }
}

static int swaps(void) {
  int *now = a, *next = b, *spare;
  // CHECK: host.c:[[@LINE+1]]:{{.*}}it changes the pointer 'now', which may be used afterwards
#pragma hmpp region
  spare = now, now = next, next = spare;
  return now == b;
}

/* On a device, `end` would not point into the copy of `a`. */
static void compares(void) {
  int *end = a + 9;
#pragma hmpp region
  // CHECK: host.c:[[@LINE+1]]:{{.*}}'end' and 'a' are taken to point into one array
  for (int *p = a; p < end; p++)
    ++*p;
}

static int distance(const int *from, const int *to) { return to - from; }

static void compares_in_helper(int *end) {
  // CHECK: host.c:{{.*}}'end' and 'a' are taken to point into one array
#pragma hmpp region, args[end].size={0}
  b[0] = distance(a, end);
}

/* Neither is written, so each would get a buffer even if they were one array. */
static void tests_equality(const int *other) {
#pragma hmpp region, args[other].size={9}
  // CHECK: host.c:[[@LINE+1]]:{{.*}}'other' and 'a' are taken to point into one array
  b[1] = other == a ? 7 : other[1] + a[1];
}

int main(void) {
  printf("%d\n", leaves(3));
  printf("%d\n", leaves(30));
  enters(0), enters(1), compares(), compares_in_helper(a + 4), tests_equality(a);
  printf("%d %d\n", b[0], b[1]);
#pragma hmpp region
  // CHECK: host.c:[[@LINE+1]]:3: warning: {{.*}}the call to 'printf' does input or output
  printf("%d %d %d %d\n", a[0], a[1], a[8], __LINE__);
  printf("%d\n", swaps());
  return 0;
}
