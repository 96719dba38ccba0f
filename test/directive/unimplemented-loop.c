// What is parsed but not implemented is refused by name, in codelets and their helpers only.
// RUN: not %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:

static void helper(float *a) {
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'atomic' is not implemented yet
#pragma hmppcg atomic
  *a += 1;
}

#pragma hmpp k codelet
void kernel(int n, float a[n]) {
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'fullunroll' is not implemented yet
#pragma hmppcg fullunroll i, jam
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'distribute' is not implemented yet
#pragma hmppcg distribute
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'cut' is not implemented yet
#pragma hmppcg cut
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'fuse' is not implemented yet
#pragma hmppcg fuse, unchecked
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'pipeline' is not implemented yet
#pragma hmppcg pipeline(2)
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'grid shared' is not implemented yet
#pragma hmppcg grid shared a
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'grid barrier' is not implemented yet
#pragma hmppcg grid barrier
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'constantmemory' is not implemented yet
#pragma hmppcg constantmemory a
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'set' is not implemented yet
#pragma hmppcg set n = RankInBlock(i) + 1
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'registers' is not implemented yet
#pragma hmppcg registers(64)
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'native' is not implemented yet
#pragma hmppcg native f=g
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'compensated' is not implemented yet
#pragma hmppcg parallel, reduce(+:s), compensated
  for (int i = 0; i < n; i++)
    helper(a + i);
}

void plain(float *a) {
#pragma hmppcg atomic
  *a += 1;
}
