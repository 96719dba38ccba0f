// What no device can run keeps its codelet on the host. The warning points at the cause, and names
// a remedy.
// RUN: %hmppc -fsyntax-only %s 2>&1 | FileCheck %s
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int odd(int n);
static int even(int n) { return n == 0 || odd(n - 1); }
// CHECK: refusals.c:[[#@LINE+1]]:42: warning: {{.*}} 'even' is recursive; write it as a loop
static int odd(int n) { return n != 0 && even(n - 1); }
#pragma hmpp recursion codelet, target=CUDA
void recursion(int a[1]) { a[0] = even(a[0]); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'printf' does input or output{{.*}}; do it on the host
#pragma hmpp output codelet
void output(int a[1]) { printf("%d", a[0]); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'malloc' manages memory{{.*}}; declare a local array
#pragma hmpp heap codelet
void heap(int a[1]) { a[0] = malloc(4) != 0; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'assert' cannot stop{{.*}}; compile with -DNDEBUG
#pragma hmpp checked codelet
void checked(int a[1]) { assert(a[0] > 0); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'exit' never returns{{.*}}; set a flag
#pragma hmpp stop codelet
void stop(int a[1]) { if (a[0]) exit(1); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'rand' uses the library's hidden state{{.*}}; draw the numbers on the host
#pragma hmpp dice codelet
void dice(int a[1]) { a[0] = rand(); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}<ctype.h>{{.*}}; compare the characters
#pragma hmpp letter codelet
void letter(int a[1]) { a[0] = isalpha(a[0]); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}no 'errno'{{.*}}; test the arguments
#pragma hmpp range codelet
void range(int a[1]) { a[0] = errno; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'sqrtl' computes in 'long double'{{.*}}; call 'sqrt'
#pragma hmpp precise codelet
void precise(int a[1]) { sqrtl(a[0]); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'getenv' needs the host's library{{.*}}; write a helper
#pragma hmpp library codelet
void library(int a[1]) { a[0] = !getenv("A"); }

int elsewhere(int);
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'elsewhere' has no visible body{{.*}}; define it in this file
#pragma hmpp unseen codelet
void unseen(int a[1]) { a[0] = elsewhere(1); }

__attribute__((weak)) int fallback(void) { return 1; }
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'fallback' is weak{{.*}}; call a function that is not
#pragma hmpp replaced codelet
void replaced(int a[1]) { a[0] = fallback(); }

static int old(x, y) { return x + y; }
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}do not suit 'old'{{.*}}; declare it with a prototype
#pragma hmpp mismatch codelet
void mismatch(int a[1]) { a[0] = old(1); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}variable number of arguments{{.*}}; give it a fixed list
#pragma hmpp listed codelet
void listed(int a[1], ...) { a[0] = 1; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a function pointer{{.*}}; call the functions by name
#pragma hmpp indirect codelet
void indirect(int a[1]) { a[0] = (a[0] ? even : odd)(1); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a function pointer{{.*}}; call the functions by name
#pragma hmpp callback codelet
void callback(int a[1], int f(int)) { a[0] = 1; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}type 'long double'{{.*}}; use 'double' or 'float'
#pragma hmpp extended codelet
void extended(double a[1]) { a[0] *= 0.1L; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}type '_Complex int'{{.*}}; use '_Complex double'
#pragma hmpp gaussian codelet
void gaussian(_Complex int a[1]) { a[0] *= a[0]; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}type '__int128'{{.*}}; use a standard integer
#pragma hmpp huge codelet
void huge(long a[1]) { a[0] = (__int128)a[0] * a[0] >> 64; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}type '_Atomic(int)'{{.*}}; use a plain type
#pragma hmpp counter codelet
void counter(_Atomic int a[1]) { a[0]++; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}type 'int[0]'{{.*}}; give the array a length
#pragma hmpp none codelet
void none(int a[1]) { int empty[0]; a[0] = 1; }

typedef float quad __attribute__((vector_size(16)));
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}cannot be used on a device{{.*}}; use C's integers
#pragma hmpp lanes codelet
void lanes(quad a[1]) { a[0] += a[0]; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'volatile' data{{.*}}; drop the qualifier
#pragma hmpp flag codelet
void flag(volatile int a[1]) { a[0] = 1; }

volatile int interrupted;
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'volatile' data{{.*}}; drop the qualifier
#pragma hmpp signalled codelet
void signalled(int a[1]) { a[0] = interrupted; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'rows' is a pointer to pointers{{.*}}; pass one array
#pragma hmpp table codelet
void table(int *rows[4][4]) { rows[0][0][0] = 1; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'data' points to 'void'{{.*}}; declare it with the type
#pragma hmpp untyped codelet
void untyped(void *data) { *(int *)data = 1; }

struct handle;
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'handle' has no visible definition{{.*}}; include its header
#pragma hmpp opaque codelet
void opaque(struct handle *h) {}

struct nothing {};
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}struct 'nothing' is empty{{.*}}; give it a member
#pragma hmpp hollow codelet
void hollow(struct nothing a[1]) {}

struct __attribute__((packed)) tight { char tag; int value : 30; };
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}struct 'tight' is packed{{.*}}; drop the attribute
#pragma hmpp packed codelet
void packed(struct tight a[1]) { a->value = 1; }

struct __attribute__((packed)) odd_one { char tag; int value; };
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}may be misaligned{{.*}}; copy the member
#pragma hmpp askew codelet
void askew(struct odd_one a[1]) { int *p = &a->value; *p = 1; }

struct wide { long bits : 40; };
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}bit-field wider than an 'int'{{.*}}; use a whole integer
#pragma hmpp broad codelet
void broad(struct wide a[1]) { a->bits++; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}length that is read from memory{{.*}}; pass the length
#pragma hmpp measured codelet
void measured(const int n[1], int a[1][*n]) { a[0][0] = 1; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}extent of 'a' has side effects{{.*}}; pass it as an argument
#pragma hmpp restless codelet
void restless(int n, int a[n++]) { a[0] = n; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'found' returns a pointer{{.*}}; return an index
#pragma hmpp found codelet
int *found(int a[1]) { return a; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}between a pointer and an integer{{.*}}; compute with indices
#pragma hmpp address codelet
void address(long a[1]) { a[0] = (long)a % 64; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}the bytes of a pointer{{.*}}; assign the pointers
#pragma hmpp smuggle codelet
void smuggle(long a[1]) { long *p = a; memcpy(a, &p, 8); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}one array{{.*}}; pass a count or a flag
#pragma hmpp before codelet
void before(int a[1], int b[1]) { a[0] = a < b; }

union either { int i; float f; };
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}conversion (ToUnion){{.*}}; write it in standard C
#pragma hmpp recast codelet
void recast(union either a[1]) { a[0] = (union either)1.0f; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}inline assembly{{.*}}; write it in C
#pragma hmpp assembly codelet
void assembly(int a[1]) { __asm__("" : : "r"(a)); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a computed 'goto'{{.*}}; use a 'switch'
#pragma hmpp dispatch codelet
void dispatch(int a[1]) { goto *&&end; end:; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}an atomic operation{{.*}}; use a plain update
#pragma hmpp locked codelet
void locked(int a[1]) { __atomic_fetch_add(a, 1, 0); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}range of cases{{.*}}; test it with an 'if'
#pragma hmpp many codelet
void many(int a[1]) { switch (a[0]) case 1 ... 999: a[0] = 0; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}header of this loop{{.*}}; move it into the body
#pragma hmpp header codelet
void header(int a[1]) { for (;;) for (; ({ if (a[0]) break; 1; });) a[0]++; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}has a label{{.*}}; put an empty statement
#pragma hmpp labelled codelet
void labelled(int a[1]) { a[0] = ({ here: 1; }); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}initialisation of 'big'{{.*}}; declare it before the jump
#pragma hmpp skipping codelet
void skipping(int a[1]) { if (*a) goto end; int big[999] = {*a}; *a = big[0]; end:; }

static void finish(int *x) {}
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}has a cleanup function{{.*}}; call that function
#pragma hmpp tidy codelet
void tidy(int a[1]) { int x __attribute__((cleanup(finish))) = 1; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'count' may change from call to call{{.*}}; declare it 'const'
#pragma hmpp counting codelet
void counting(int a[1]) { static int count; a[0] = ++count; }

// CHECK: :[[#@LINE+3]]:{{[0-9]+}}: warning: {{.*}}'kept' may change from call to call{{.*}} (reached by the call to 'remember' at {{.*}}refusals.c:[[#@LINE+12]])
static int remember(int x) {
  // Only a jump backwards reaches the read without a store.
  static int kept;
  goto test;
use:
  return kept;
test:
  if (x > 0) kept = x;
  goto use;
}
#pragma hmpp remembering codelet
void remembering(int a[1]) { a[0] = remember(a[0]); }

int *shared;
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}file-scope pointer 'shared' may be changed{{.*}}; step a local copy
#pragma hmpp global codelet
void global(int a[1]) { a[0] = *shared++; }

_Thread_local int own;
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'own' is thread-local{{.*}}; pass it as an argument
#pragma hmpp threaded codelet
void threaded(int a[1]) { a[0] = own; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'inner' is not declared at file scope{{.*}}; move its declaration
#pragma hmpp blockwise codelet
void blockwise(int a[1]) { extern int inner; a[0] = inner; }

extern struct handle object;
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}size of 'object' is not known{{.*}}; include the definition
#pragma hmpp sizeless codelet
void sizeless(int a[1]) { a[0] = (void *)&object == a; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}the size of 'a' is not known{{.*}}; declare it as an array
#pragma hmpp hashed codelet
static void hashed(int *a, int b[1]) { a[b[0] * b[0] ^ a[0]] = 1; }

// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: warning: {{.*}}address of static variable 'table' may outlive the call{{.*}}; move it to file scope
static const int *lookup(void) { static const int table[2] = {1, 2}; return table; }
#pragma hmpp lasting codelet
void lasting(int a[1]) { a[0] = *lookup(); }

// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: warning: {{.*}}address of a string may outlive the call{{.*}}; keep the string
static const char *name(void) { return "a"; }
#pragma hmpp named codelet
void named(int a[1]) { a[0] = *name(); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}holds a host directive{{.*}}; move that directive out
static void waits(void) {
#pragma hmpp output synchronize
}
#pragma hmpp nested codelet
void nested(int a[1]) { waits(); }

// CHECK: :[[#@LINE+3]]:{{[0-9]+}}: warning: {{.*}}pass 'x' as 'double'{{.*}}; define the function with a prototype
#pragma hmpp promoted codelet
void promoted();
void promoted(a, x) int a[1]; float x; { a[0] = x; }

// CHECK: :[[#@LINE+2]]:{{.*}} Clang cannot compile it: {{.*}}; write this in standard C
#pragma hmpp stretchy codelet
void stretchy(int n, int a[1]) { struct { int v[n]; } s; a[0] = sizeof s; }

// CHECK: :[[#@LINE+3]]:{{[0-9]+}}: warning: {{.*}}this 'return' leaves the region{{.*}}; set a flag
void leaves(int a[1]) {
#pragma hmpp region
  if (a[0]) return;
}

// CHECK: :[[#@LINE+4]]:{{[0-9]+}}: warning: {{.*}}enters the region here{{.*}}; jump to before the directive
void enters(int a[1]) {
  goto inside;
#pragma hmpp region
  { inside: a[0]++; }
}

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}changes the pointer 'p'{{.*}}; give it a pointer of its own
int *moves(int *p) {
#pragma hmpp region
  *p++ = 1;
  return p;
}
