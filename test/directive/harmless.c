// Directives that are passed over, with a warning where they may be mistakes.
// RUN: %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning: \
// RUN:   --implicit-check-not=error:

// CHECK: :[[#@LINE+1]]:47: warning: the target 'BROOK' is retired
#pragma hmpp k codelet, version=1.4.0, target=BROOK, args[a].const=false
void kernel(int n, float a[n]) {
// CHECK: :[[#@LINE+1]]:16: warning: the target 'CAL' is retired
#pragma hmppcg(CAL) permute absent, missing
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

void plain(int n, float a[n]) {
#pragma hmppcg permute absent, missing
#pragma hmppcg fuse
// CHECK: :[[#@LINE+1]]:16: warning: unknown loop directive 'nonsense'; this directive is in no codelet
#pragma hmppcg nonsense
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

#if 0
#pragma hmpp never read
#endif
