// Each malformed host directive gets one error, at the token at fault.
// RUN: rm -f %t.o
// RUN: not %hmppc --target=cpu -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not ls %t.o

void host(int n, float *a) {
// CHECK: host-syntax-errors.c:[[#@LINE+3]]:16: error: unknown directive 'calsite'
// CHECK-NEXT: pragma hmpp k calsite
// CHECK-NEXT: ^
#pragma hmpp k calsite
// CHECK: :[[#@LINE+1]]:14: error: 'relese' is not a directive, and none follows it
#pragma hmpp relese
// CHECK: :[[#@LINE+1]]:9: error: expected a directive such as
#pragma hmpp
// CHECK: :[[#@LINE+1]]:17: error: expected '>', not 'allocate'
#pragma hmpp <g allocate
// CHECK: :[[#@LINE+1]]:26: error: unknown clause 'quickly'
#pragma hmpp k allocate, quickly
// CHECK: :[[#@LINE+1]]:25: error: 'release' does not take 'asynchronous'
#pragma hmpp k release, asynchronous
// CHECK: :[[#@LINE+1]]:34: error: unknown property 'length'
#pragma hmpp k allocate, args[a].length={n}
// CHECK: :[[#@LINE+1]]:33: error: 'codelet' does not take 'addr'
#pragma hmpp k codelet, args[a].addr="a"
// CHECK: :[[#@LINE+1]]:36: error: expected 'in', 'out', 'inout' or 'none', not 'both'
#pragma hmpp k codelet, args[a].io=both
// CHECK: :[[#@LINE+1]]:37: error: unknown target 'GPU'
#pragma hmpp k codelet, target=CUDA:GPU
// CHECK: :[[#@LINE+1]]:36: error: expected ']'
#pragma hmpp k advancedload, args[a
// CHECK: :[[#@LINE+1]]:35: error: expected an argument's name, its number or '*', not ']'
#pragma hmpp k advancedload, args[]
// CHECK: :[[#@LINE+1]]:35: error: this range of arguments runs backwards
#pragma hmpp k advancedload, args[3-1]
// CHECK: :[[#@LINE+1]]:37: error: expected an argument's number
#pragma hmpp k advancedload, args[0-99999999999]
// CHECK: :[[#@LINE+1]]:16: error: 'delegatedstore' needs 'args[...]'
#pragma hmpp k delegatedstore
// CHECK: :[[#@LINE+1]]:40: error: expected an expression, not '}'
#pragma hmpp k allocate, args[a].size={}
// CHECK: :[[#@LINE+1]]:42: error: expected an operand after '+'
#pragma hmpp k allocate, args[a].size={n+}
// CHECK: :[[#@LINE+1]]:42: error: expected ')', not '}'
#pragma hmpp k allocate, args[a].size={(n}
// CHECK: :[[#@LINE+1]]:41: error: unexpected ';'
#pragma hmpp k allocate, args[a].addr="a; exit(1)"
// CHECK: :[[#@LINE+1]]:39: error: expected an expression between the quotes
#pragma hmpp k allocate, args[a].addr=""
// CHECK: :[[#@LINE+1]]:26: error: 'size' needs an argument
#pragma hmpp k allocate, size={n}

// Macros do not expand in keywords.
#define DROP release
// CHECK: :[[#@LINE+1]]:16: error: unknown directive 'DROP'
#pragma hmpp k DROP

// CHECK: :[[#@LINE+1]]:52: error: expected '}', not ':'
#pragma hmpp k advancedload, args[a].section={0:n:1:2}
// CHECK: :[[#@LINE+1]]:40: error: 'cond' is given twice
#pragma hmpp k callsite, cond="n > 1", cond="n > 2"
// CHECK: :[[#@LINE+1]]:42: error: 'data[...]' is an address, and takes no other
#pragma hmpp advancedload, data[a].addr="a"
// CHECK: :[[#@LINE+1]]:39: error: expected a resident's name, not '0'
#pragma hmpp <g> advancedload, args[::0]

// CHECK: :[[#@LINE+1]]:26: error: this line ends in '&', but no continuation follows
#pragma hmpp k allocate, &
#pragma hmpp other release
// CHECK: :[[#@LINE+1]]:26: error: this line ends in '&', but no continuation follows
#pragma hmpp k allocate, &
  n++;
// CHECK: :[[#@LINE+1]]:14: error: this line continues nothing
#pragma hmpp & args[a].size={n}
// The error is on the line that holds it.
#pragma hmpp k allocate, args[a].size={n, &
// CHECK: :[[#@LINE+1]]:20: error: unknown clause 'oops'
#pragma hmpp & 2}, oops
// CHECK: :[[#@LINE+1]]:3: error: unknown directive 'sync'
  _Pragma("hmpp k sync")
}
// CHECK: :[[#@LINE+1]]:25: error: this line ends in '&', but no continuation follows
#pragma hmpp k codelet, &
