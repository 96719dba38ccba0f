// Fortran's own forms are refused by name.
// RUN: not %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:

void host(int n, float *a) {
// CHECK: :[[#@LINE+1]]:16: error: 'endregion' is only for Fortran
#pragma hmpp k endregion
// CHECK: :[[#@LINE+1]]:41: error: a size with bounds is only for Fortran
#pragma hmpp k allocate, args[a].size={1:n}
}
