// A scalar that a region writes is a parameter only if its value may be needed.
// RUN: %hmppc --target=cpu --dump-after=import %cc -fopenmp -c %s -o %t.o | FileCheck %s

void use(int), escape(int *);

// CHECK: void dead_region(int n, float *a)
void dead(int n, float *a) {
  int i, t;
#pragma hmpp region
  for (i = 0; i < n; i++)
    t = i, a[i] = t;
  for (i = t = 0; i < n; i++)
    use(i + t);
}

// CHECK: void read_later_region(int *i, int n, float *a)
void read_later(int n, float *a) {
  int i;
#pragma hmpp region
  for (i = 0; i < n; i++)
    a[i] = 0;
  if (n > 3)
    i = 0;
  use(i);
}

// CHECK: void only_in_region(float *a, int k)
void only_in(int k, float *a) {
#pragma hmpp region
  a[k++] = 0;
}

// CHECK: void next_round_region(float *a, int *k)
void next_round(int n, float *a) {
  int k = 0;
  while (n--)
#pragma hmpp region
    a[k++] = 0;
}

// CHECK: void after_break_region(int *k)
void after_break(int n) {
  int k;
  for (;;) {
#pragma hmpp region
    k = 1;
    if (n--)
      break;
    k = 2;
  }
  use(k);
}

// CHECK: void by_switch_region(int *k)
void by_switch(int n) {
  int k;
#pragma hmpp region
  k = 1;
  switch (n) {
  case 0:
    k = 0;
    break;
  case 1:
    use(k);
  }
}

// CHECK: void by_goto_region(int *k)
void by_goto(int n) {
  int k = 0;
again:
  use(k);
#pragma hmpp region
  k = 1;
  if (n--)
    goto again;
}

// CHECK: void by_address_region(int *k)
void by_address(void) {
  int k;
  escape(&k);
#pragma hmpp region
  k = 1;
  use(0);
}

// CHECK: void by_pragma_region(int *k)
void by_pragma(void) {
  int k;
#pragma hmpp region
  k = 2;
#pragma omp parallel num_threads(k)
  use(0);
}

// The store in the loop goes to another `k`.
// CHECK: void threads_region(int *k)
void threads(void) {
  int k;
#pragma hmpp region
  k = 2;
#pragma omp parallel for private(k)
  for (k = 0; k < 9; k++)
    use(0);
  use(k);
}

// The list settles what cannot be seen, and yields to a read that can.
// CHECK: void listed_region(float *a, int *seen)
int counter;
void listed(float *a) {
  static float buffer[4];
  int seen;
#pragma hmpp region, private(counter, buffer, seen)
  for (counter = 0; counter < 4; counter++)
    buffer[counter] = 1, a[counter] = buffer[counter], seen = 1;
  use(seen);
}
