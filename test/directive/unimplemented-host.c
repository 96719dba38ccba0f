// What is parsed but not implemented is refused by name.
// RUN: not %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:

void host(int n, float *a) {
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'group' is not implemented yet
#pragma hmpp group, target=CUDA
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'group' is not implemented yet
#pragma hmpp <g> k allocate
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'map' is not implemented yet
#pragma hmpp map, args[f::a; h::b]
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'mapbyname' is not implemented yet
#pragma hmpp mapbyname, a, n
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'resident' is not implemented yet
#pragma hmpp resident, args[::r].io=in
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'resident' is not implemented yet
#pragma hmpp k advancedload, args[::r]
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'region' is not implemented yet
#pragma hmpp region, target=CUDA, private(i, v)
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'endregion' is not implemented yet
#pragma hmpp k endregion
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'free' is not implemented yet
#pragma hmpp k free, args[a]
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'cond' is not implemented yet
#pragma hmpp k codelet, cond="n >= 4096"
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'device' is not implemented yet
#pragma hmpp k acquire, device="n % 2"
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'data' is not implemented yet
#pragma hmpp k allocate, data[a], size={n}
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'section' is not implemented yet
#pragma hmpp k advancedload, args[a], args[a].section={0:n-1:2, 1:1} of {0:n, 0:3}
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'mirror' is not implemented yet
#pragma hmpp k codelet, args[a].mirror
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'const' is not implemented yet
#pragma hmpp k codelet, args[a].const=true
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'noupdate' is not implemented yet
#pragma hmpp k callsite, args[*].noupdate
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'pinned' is not implemented yet
#pragma hmpp k allocate, args[a].pinned
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'transfer=auto' is not implemented yet
#pragma hmpp k codelet, transfer=auto
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: 'transfer=atfirstcall' is not implemented yet
#pragma hmpp k codelet, args[a].transfer=atFirstCall
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: a size with bounds is not implemented yet
#pragma hmpp k allocate, args[a].size={1:n}
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: a member of an argument is not implemented yet
#pragma hmpp k codelet, args[g->u].size={g->n}
// CHECK: :[[#@LINE+1]]:{{[0-9]+}}: error: an argument of another label is not implemented yet
#pragma hmpp k advancedload, args[other::a]
}
