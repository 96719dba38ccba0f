// Rows travel in packs: very many short ones, and a few that are longer than a pack. A row that
// ends at an unmapped page is not read beyond it, and a member that stays on the host gets a
// resident table as the device has it.
// RUN: %hmppc --target=cpu %cc -O1 %s -o %t
// RUN: timeout 60 %t | FileCheck %s
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#pragma hmpp add codelet
static void add(int n, int m, int **a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] += i + j;
}

#pragma hmpp some codelet
static void some(int n, int m, const int *lengths, int **a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (j < lengths[i])
        a[i][j] += i + j;
}

#pragma hmpp <g> resident, args[::kept].size={2,3}
static int **kept;
#pragma hmpp <g> bump codelet
static void bump(void) {
  for (int i = 0; i < 2; i++)
    kept[i][2] += 10;
}
#pragma hmpp <g> print codelet
static void print(void) { printf("printed %d\n", kept[1][2]++); }

static int **table(int n, int m) {
  int **a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++)
    a[i] = calloc(m, sizeof **a);
  return a;
}

static long wrong(int n, int m, int **a, int times) {
  long count = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      count += a[i][j] != times * (i + j);
  return count;
}

int main(void) {
  static const int shapes[2][2] = {{400000, 3}, {2, 1500001}};
  for (int k = 0; k < 2; k++) {
    int n = shapes[k][0], m = shapes[k][1], **a = table(n, m), *lengths = malloc(n * sizeof n);
    for (int i = 0; i < n; i++)
      lengths[i] = m;
#pragma hmpp add callsite
    add(n, m, a);
#pragma hmpp some callsite
    some(n, m, lengths, a);
    // CHECK-COUNT-2: 0 wrong
    printf("%ld wrong\n", wrong(n, m, a, 2));
  }

  char *pages = mmap(0, 2 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  int *edge[] = {calloc(99, sizeof(int)), (int *)(pages + 4096) - 2}, lengths[] = {99, 2};
#pragma hmpp some callsite
  some(2, 99, lengths, edge);
  // CHECK: edge 98 2
  printf("edge %d %d\n", edge[0][98], edge[1][1]);

  kept = table(2, 3);
#pragma hmpp <g> advancedload, args[::kept]
#pragma hmpp <g> bump callsite
  bump();
  // CHECK: printed 10
#pragma hmpp <g> print callsite
  print();
  // CHECK: host 0
  printf("host %d\n", kept[1][2]);
#pragma hmpp <g> delegatedstore, args[::kept]
  // CHECK: stored 11
  printf("stored %d\n", kept[1][2]);
  return 0;
}
