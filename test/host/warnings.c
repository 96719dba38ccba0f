// RUN: %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning: \
// RUN:   --implicit-check-not=error:

#pragma hmpp lonely codelet, args[a].transfer=manual
#pragma hmpp called codelet, args[a].transfer=manual
static void clear(float a[4]) {
  a[0] = 0;
}

void host(float *a) {
#pragma hmpp lonely advancedload, args[a]
  clear(a);
// CHECK: :[[#@LINE+1]]:21: warning: the label 'lonely' has a load and a store but no 'callsite'
#pragma hmpp lonely delegatedstore, args[a]
#pragma hmpp called advancedload, args[a]
#pragma hmpp called callsite
  clear(a);
#pragma hmpp called delegatedstore, args[a]
#pragma hmpp sized allocate, args[a].size={4}
}

#pragma hmpp sized codelet
#pragma hmpp unsized codelet
// CHECK: :[[#@LINE+1]]:18: warning: codelet 'unsized' stays on the host: the size of 'a' is not known; {{.*}} args[a].size={...}
void fill(float *a, float *unused) {
  // CHECK: :[[#@LINE+1]]:{{[0-9]+}}: note: no bound can be worked out for this subscript
  a[(int)a[0]] = 1;
}

// A footprint and a mirror need no size.
#pragma hmpp bounded codelet, args[table].mirror
static void look(int n, int *to, const int *table) {
  for (int i = 0; i < n; i++)
    to[i] = table[to[i]];
}

static void wait(void) {
// CHECK: :[[#@LINE+1]]:21: warning: codelet 'waits' stays on the host: it calls a function that holds a host directive
#pragma hmpp called synchronize
}

#pragma hmpp waits codelet
void waits(void) {
  wait();
}

#pragma hmpp narrow codelet
void narrow(double by, float a[1]);
void narrow(by, a)
// CHECK: :[[#@LINE+1]]:7: warning: codelet 'narrow' stays on the host: callers in other files pass 'by' as 'double'
float by, a[1];
{
  a[0] *= by;
}
