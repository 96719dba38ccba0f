// Sections that are wrong whatever the program does.
// RUN: not %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:
#define R 4
enum { C = 6 };

#pragma hmpp k codelet, args[p].size={C}
void kernel(int n, float u[R][C], float *p, float old[1]);

void host(int n, float *q) {
// CHECK: :[[#@LINE+1]]:37: error: 'n' is a scalar, so it cannot have a section
#pragma hmpp k delegatedstore, args[n].section={0:0}
// CHECK: :[[#@LINE+1]]:51: error: 'm' is not declared here
#pragma hmpp k delegatedstore, args[p].section={0:m}
// CHECK: :[[#@LINE+1]]:40: error: this section has 1 dimension, but 'u' has 2; add 'of {...}'
#pragma hmpp k delegatedstore, args[u].section={0:n}
// CHECK: :[[#@LINE+1]]:40: error: this section has 2 dimensions, but its 'of' has 1
#pragma hmpp k delegatedstore, args[p].section={0:1, 0:1} of {0:5}
// CHECK: :[[#@LINE+1]]:53: error: the step of a section must be positive
#pragma hmpp k delegatedstore, args[p].section={0:n:R-4}
// CHECK: :[[#@LINE+2]]:51: error: this section reaches 4, but 'u' ends at 3; both ends are included
// CHECK: :[[#@LINE+1]]:54: error: this section starts at -1, but 'u' starts at 0
#pragma hmpp k delegatedstore, args[u].section={0:R, -1:2}
// CHECK: :[[#@LINE+1]]:51: error: this section reaches 6, but 'p' ends at 5
#pragma hmpp k delegatedstore, args[p].section={0:C}
// CHECK: :[[#@LINE+1]]:48: error: this section starts at 0, but 'q' starts at 1
#pragma hmpp delegatedstore, data[q], section={0:1} of {1:n}

// The step stops short of the end; the range is empty; the shape is stated; the size says nothing.
#pragma hmpp k delegatedstore, args[p].section={0:C:4}
#pragma hmpp k delegatedstore, args[p].section={9:8}
#pragma hmpp k delegatedstore, args[u].section={0:20} of {R*C}
#pragma hmpp k delegatedstore, args[old].section={0:9}
}
