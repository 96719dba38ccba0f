// What cannot be honoured gets a warning that says why, and the sequential meaning.
// RUN: %check-program %s --fp=strict
// RUN: %hmppc --target=emulator --fp=strict -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning:
/* expect: parallel warning */
#include <stdio.h>

enum { N = 200 };
#define EACH for (int i = 0; i < n; i++)

#pragma hmpp divergent codelet, target=CUDA
void divergent(int n, const int a[n], int b[n]) {
  EACH {
    int s[8], first = 0, step = 1;
#pragma hmppcg grid shared s
#pragma hmppcg set first = RankInBlock(i)
#pragma hmppcg set step = BlockSize(i)
    if (++b[i] % 2)
      continue;
    for (int k = first; k < 8; k += step)
      s[k] = a[k];
// CHECK: :[[#@LINE+2]]:{{.*}} warning: 'grid barrier' is not applied: some threads of a block may not reach it
// CHECK: note: the codelet runs as if it had no 'set', 'grid shared' or 'grid barrier'
#pragma hmppcg grid barrier
    b[i] += s[i % 8];
  }
}

#pragma hmpp leaving codelet, target=CUDA
void leaving(int n, const int a[n], int b[n]) {
  EACH for (int k = 0; k < 9; k++) {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'grid barrier' is not applied: some threads
#pragma hmppcg grid barrier
    if (a[i] % 9 == k)
      break;
    b[i] += k;
  }
}

#pragma hmpp serial codelet, target=CUDA
void serial(int n, const int a[n], int b[n]) {
  for (int i = 1; i < n; i++) {
    int t = 0;
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'set' is not applied: no loop over 'i' runs on a grid here
#pragma hmppcg set t = RankInBlock(i)
    b[i] = b[i - 1] + a[i - t] % 3;
  }
}

#pragma hmpp collides codelet, target=CUDA
void collides(int n, const int a[n], int b[n]) {
  int work[2];
#pragma hmppcg grid shared work
  EACH {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'grid shared' is not applied: the threads along 'i' would store their own values in one cell of 'work'
    work[0] = a[i];
    work[1] = i;
    b[i] += work[i % 2];
  }
}

#pragma hmpp small codelet, target=CUDA
void small(int n, const int a[n], int b[n]) {
  EACH {
    int s[64], t = 0;
#pragma hmppcg grid shared s
#pragma hmppcg set t = RankInBlock(i)
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'grid shared' is not applied: the last thread of a block would store to cell 127 of 's', which has 64
    s[t] = a[i];
    b[i] += s[t];
  }
}

#pragma hmpp outside codelet, target=CUDA
void outside(int n, const int a[n], int b[n]) {
  int s[2];
  s[0] = a[1], s[1] = a[2];
  EACH {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'grid shared' is not applied: 's' is used outside the loops of a grid
#pragma hmppcg grid shared s
    b[i] += s[i % 2];
  }
}

#pragma hmpp across codelet, target=CUDA
void across(int n, const int a[n], int b[n]) {
  int s[N];
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'grid shared' is not applied: the nest reads 's' before it stores to it
#pragma hmppcg grid shared s
  EACH s[i] = a[i];
  EACH b[i] += s[n - 1 - i];
}

#pragma hmpp large codelet, target=CUDA
void large(int n, const int a[n], int b[n]) {
  int s[20000];
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'grid shared' is not applied: 's' needs 80000 bytes of shared memory, and a block has 49152 left
#pragma hmppcg grid shared s
  EACH {
    s[i] = a[i];
    b[i] += s[i];
  }
}

#pragma hmpp argument codelet, target=CUDA
void argument(int n, const int a[n], int b[n]) {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'grid shared' is not applied: 'b' is not a local variable
#pragma hmppcg grid shared b
  EACH b[i] += a[i];
}

int big[20000];

#pragma hmpp constants codelet, target=CUDA
void constants(int n, const int a[n], int b[n]) {
// CHECK: :[[#@LINE+3]]:{{.*}} warning: 'constantmemory' is not applied: the size of 'a' is not a constant
// CHECK: :[[#@LINE+2]]:{{.*}} warning: 'constantmemory' is not applied: the codelet writes 'b'
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'constantmemory' is not applied: 'big' needs 80000 bytes of constant memory, and 61440 are left
#pragma hmppcg constantmemory a, b, big, n
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'registers' is raised to 24
#pragma hmppcg registers(8)
  EACH b[i] += big[a[i]];
}

#pragma hmpp pipelines codelet, target=CUDA
void pipelines(int n, const int a[n], int b[n]) {
  EACH {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'pipeline' is not applied: no 'cache' copies tiles in this loop
#pragma hmppcg pipeline(2)
    for (int k = 0; k < n; k++)
      b[i] += a[k];
#pragma hmppcg tile k:1024
#pragma hmppcg cache(a)
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'pipeline' is not applied: 16 stages need 65536 bytes
#pragma hmppcg pipeline(16)
    for (int k = 0; k < n; k++)
      b[i] ^= a[k] + i;
  }
}

// The loops around a refused `atomic` run in order, whatever they claim.
#pragma hmpp atomics codelet, target=CUDA
void atomics(int n, const int a[n], int b[n]) {
  float sums[3] = {0};
#pragma hmppcg parallel
  EACH {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'atomic' is not applied: the updates of 'sums[{{.*}}]' would come in any order, which --fp=strict forbids
#pragma hmppcg atomic
    sums[a[i] % 3] += 1e4f / (i + 1);
  }
  b[9] = sums[1] * 4096;
#pragma hmppcg parallel
  EACH {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'atomic' is not applied: its statement is not one update of one number
#pragma hmppcg atomic
    if (a[i] / 50 >= b[a[i] % 3]) {
      b[a[i] % 3] = a[i] / 50;
      b[a[i] % 3 + 3] = i;
    }
  }
}

// Here the order shows, and nothing says that it may change.
#pragma hmpp ordered codelet, target=CUDA
void ordered(int n, const int a[n], int b[n]) {
  int count = 0;
  EACH {
// CHECK: :[[#@LINE+2]]:{{.*}} warning: 'atomic' does not make the loop parallel: the value that it keeps depends on the order
#pragma hmppcg atomic
    b[i] = count++;
  }
  EACH {
// CHECK: :[[#@LINE+2]]:{{.*}} warning: 'atomic' does not make the loop parallel: its updates do not commute
#pragma hmppcg atomic
    b[a[i] % 3] = i - b[a[i] % 3];
  }
  short most = 0;
  EACH {
// CHECK: :[[#@LINE+2]]:{{.*}} its updates do not commute; add 'parallel, unchecked'
#pragma hmppcg atomic
    most = a[i] * 999 > most ? a[i] * 999 : most;
  }
  b[4] = most;
}

int a[N], b[N];

static void show(void) {
  unsigned sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + b[i];
  printf("%u\n", sum);
}

int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = i * 7919 % 1009, big[a[i]] = i;
#pragma hmpp divergent callsite
  divergent(N, a, b);
  show();
#pragma hmpp leaving callsite
  leaving(N, a, b);
  show();
#pragma hmpp serial callsite
  serial(N, a, b);
  show();
#pragma hmpp collides callsite
  collides(N, a, b);
  show();
#pragma hmpp small callsite
  small(N, a, b);
  show();
#pragma hmpp outside callsite
  outside(N, a, b);
  show();
#pragma hmpp across callsite
  across(N, a, b);
  show();
#pragma hmpp large callsite
  large(N, a, b);
  show();
#pragma hmpp argument callsite
  argument(N, a, b);
  show();
#pragma hmpp constants callsite
  constants(N, a, b);
  show();
#pragma hmpp pipelines callsite
  pipelines(N, a, b);
  show();
#pragma hmpp atomics callsite
  atomics(N, a, b);
  show();
#pragma hmpp ordered callsite
  ordered(N, a, b);
  show();
}
