// What no device can run keeps its codelet on the host, and the warning points at the cause.
// RUN: %hmppc -fsyntax-only %s 2>&1 | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

int elsewhere(int);
static int odd(int n);
static int even(int n) { return n == 0 || odd(n - 1); }
// CHECK: refusals.c:[[#@LINE+1]]:42: warning: {{.*}} 'even' is recursive
static int odd(int n) { return n != 0 && even(n - 1); }
#pragma hmpp recursion codelet, target=CUDA
void recursion(int a[1]) { a[0] = even(a[0]); }

// CHECK: :[[#@LINE+2]]:25: warning: {{.*}} the call to 'printf' does input or output
#pragma hmpp output codelet, target=CUDA
void output(int a[1]) { printf("%d", a[0]); }

// CHECK: :[[#@LINE+2]]:{{.*}} the call to 'malloc' manages memory
#pragma hmpp heap codelet, target=CUDA
void heap(int a[1]) { a[0] = malloc(4) != 0; }

// CHECK: :[[#@LINE+2]]:{{.*}} the call to 'elsewhere' has no visible body
#pragma hmpp unseen codelet, target=CUDA
void unseen(int a[1]) { a[0] = elsewhere(1); }

// CHECK: :[[#@LINE+2]]:{{.*}} type 'long double' cannot be used on a device
#pragma hmpp extended codelet, target=CUDA
void extended(double a[1]) { a[0] *= 0.1L; }

// CHECK: :[[#@LINE+2]]:{{.*}} type '_Complex float' cannot be used on a device
#pragma hmpp imaginary codelet, target=CUDA
void imaginary(_Complex float a[1]) { a[0] *= a[0]; }

// CHECK: :[[#@LINE+2]]:{{.*}} 'volatile' data
#pragma hmpp flag codelet, target=CUDA
void flag(volatile int a[1]) { a[0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} a function pointer
#pragma hmpp indirect codelet, target=CUDA
void indirect(int a[1]) { a[0] = (a[0] ? even : odd)(1); }

// CHECK: :[[#@LINE+2]]:{{.*}} 'rows' is a pointer to pointers
#pragma hmpp table codelet, target=CUDA
void table(int *rows[4]) { rows[0][0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} 'data' points to 'void'
#pragma hmpp untyped codelet, target=CUDA
void untyped(void *data) { *(int *)data = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} inline assembly
#pragma hmpp assembly codelet, target=CUDA
void assembly(int a[1]) { __asm__("" : : "r"(a)); }

struct __attribute__((packed)) tight { char tag; int value; };
// CHECK: :[[#@LINE+2]]:{{.*}} struct 'tight' is packed
#pragma hmpp packed codelet, target=CUDA
void packed(struct tight a[1]) { a->value = 1; }

struct node { struct node *next; };
// CHECK: :[[#@LINE+2]]:{{.*}} struct 'node' has the pointer member 'next'
#pragma hmpp linked codelet, target=CUDA
void linked(struct node a[1]) { a->next = 0; }

// CHECK: :[[#@LINE+2]]:{{.*}} static variable 'count' may change from call to call
#pragma hmpp counting codelet, target=CUDA
void counting(int a[1]) { static int count; a[0] = ++count; }

// CHECK: :[[#@LINE+2]]:{{.*}} between a pointer and an integer
#pragma hmpp address codelet, target=CUDA
void address(long a[1]) { a[0] = (long)a % 64; }

int *shared;
// CHECK: :[[#@LINE+2]]:{{.*}} file-scope pointer 'shared'
#pragma hmpp global codelet, target=CUDA
void global(int a[1]) { a[0] = *shared; }
