/* What `describe` says of `a`, against what each shape touches. A span that is too small, or one
   that claims too much, fails at once. "exact" and "owned" say that the footprint and the owned
   span are the hull of the touched elements at every call; "filled" that the filled span is all
   that is written, whenever that has no gap and nothing old is read. */
// RUN: %hmppc --target=cpu %cc -DSHAPES='"%s"' %s %S/Inputs/brute_force.c -o %t \
// RUN:   -Wl,--wrap=hmpprt_register -Wno-hmpp-host-only
// RUN: %t | FileCheck %s --match-full-lines
#include <stddef.h>

#ifndef SHAPE
#define PRAGMA(text) _Pragma(#text)
#define SHAPE(name) PRAGMA(hmpp name codelet) void name(int n, int m, int k, int *a, const int *data, int *sum)
#define READ(element) *sum += (element)
#define WRITE(element) (element) = 1
#endif

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

static int at(int row, int column, int pitch) { return row * pitch + column; }
static int clamp(int i, int n) { if (i < 0) return 0; return i >= n ? n - 1 : i; }

// CHECK: plain: exact, owned, filled.
SHAPE(plain) {
  for (int i = 0; i < n; i++) WRITE(a[i]);
}

// CHECK: descending: exact, owned.
SHAPE(descending) {
  for (int i = n; i >= m; i--) READ(a[i - 3]);
}

// CHECK: strided: exact, owned.
SHAPE(strided) {
  for (int i = m; i < n; i += 3) READ(a[2 * i]);
}

// CHECK: strided_down: exact, owned.
SHAPE(strided_down) {
  for (int i = n; i > k; i -= 2) READ(a[m - i]);
}

// CHECK: triangle: exact, owned.
SHAPE(triangle) {
  for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) READ(a[j]);
}

// CHECK: empty_inside: exact, owned.
SHAPE(empty_inside) {
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) READ(a[i]);
}

// CHECK: guarded: exact, owned.
SHAPE(guarded) {
  for (int i = 0; i < n; i++) { if (i > 0) READ(a[i - 1]); if (i + 1 < n && i != k) READ(a[i + 1]); }
}

// CHECK: band: exact, owned.
SHAPE(band) {
  for (int i = 0; i < n; i++) for (int j = MAX(0, i - k); j <= MIN(m - 1, i + k); j++) READ(a[j]);
}

// CHECK: clamped: exact, owned.
SHAPE(clamped) {
  for (int i = 0; i < n; i++) READ(a[MIN(MAX(i + k, 0), m - 1)]);
}

// CHECK: quotients: exact, owned.
SHAPE(quotients) {
  for (int i = m; i < n; i++) READ(a[i / 2 + 4 * (i % 3)]);
}

// CHECK: rows: exact, owned.
SHAPE(rows) {
  int (*rows)[9] = (int (*)[9])a; for (int i = 1; i < n; i++) for (int j = 0; j < m; j++) READ(rows[i - 1][j]);
}

// CHECK: varying_rows: exact, owned, filled.
SHAPE(varying_rows) {
  if (m > 0) { int (*rows)[m] = (int (*)[m])a; for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) WRITE(rows[i][j]); }
}

// CHECK: leading: exact, owned, filled.
SHAPE(leading) {
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) WRITE(a[i * k + j]);
}

// CHECK: transposed: exact, owned.
SHAPE(transposed) {
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) READ(a[j * (k - 1) + i]);
}

// CHECK: volume: exact, owned, filled.
SHAPE(volume) {
  for (int z = 0; z < n; z++) for (int y = 0; y < m; y++) for (int x = 0; x < k; x++) WRITE(a[(z * m + y) * k + x]);
}

// CHECK: stencil: exact, owned.
SHAPE(stencil) {
  for (int z = 1; z < n - 1; z++) for (int y = 1; y < m - 1; y++) for (int x = 1; x < k - 1; x++) { int c = (z * m + y) * k + x; READ(a[c - 1]); READ(a[c + k]); READ(a[c - k * m]); READ(a[c + k * m]); }
}

// CHECK: lower_flat: exact, owned.
SHAPE(lower_flat) {
  for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) READ(a[i * n + j]);
}

// CHECK: upper_left_flat: exact, owned.
SHAPE(upper_left_flat) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n - i; j++) READ(a[i * n + j]);
}

// CHECK: packed: exact, owned.
SHAPE(packed) {
  for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) READ(a[i * (i + 1) / 2 + j]);
}

// CHECK: collapsed: exact, owned.
SHAPE(collapsed) {
  if (m > 0) for (int c = 0; c < n * m; c++) READ(a[c / m * (m + 2) + c % m]);
}

// CHECK: periodic: exact, owned.
SHAPE(periodic) {
  if (k >= 0) for (int i = 0; i < n; i++) READ(a[(i + k) % n]);
}

// CHECK: masked: bounded.
SHAPE(masked) {
  for (int i = 0; i < n; i++) READ(a[((i + m) & k) + (i ^ m) + (i | k)]);
}

// CHECK: divided: exact, owned, filled.
SHAPE(divided) {
  if (k != 0) for (int i = 0; i < n / k; i++) WRITE(a[i]);
}

// CHECK: run_time_step: exact, owned.
SHAPE(run_time_step) {
  if (k > 0) for (int i = m; i < n; i += k) READ(a[i]);
}

// CHECK: tiled: exact, owned.
SHAPE(tiled) {
  if (k > 0) for (int t = 0; t < n; t += k) for (int i = t; i < MIN(t + k, n); i++) READ(a[i]);
}

// CHECK: blocks: exact, owned.
SHAPE(blocks) {
  if (k > 0) for (int b = 0; b < (n + k - 1) / k; b++) for (int t = 0; t < k; t++) if (b * k + t < n) READ(a[b * k + t]);
}

// CHECK: pairs: exact, owned, filled.
SHAPE(pairs) {
  for (int i = 0; i < n; i++) { WRITE(a[2 * i + 1]); WRITE(a[2 * i]); }
}

// CHECK: edges: exact, owned, filled.
SHAPE(edges) {
  if (n > 1) { WRITE(a[0]); for (int i = 1; i < n - 1; i++) WRITE(a[i]); WRITE(a[n - 1]); }
}

// CHECK: either_way: exact, owned, filled.
SHAPE(either_way) {
  for (int i = 0; i < n; i++) if (data[i]) WRITE(a[i]); else WRITE(a[i]);
}

// CHECK: updated: exact, owned, filled.
SHAPE(updated) {
  for (int i = 0; i < n; i++) { WRITE(a[i]); READ(a[i]); }
}

// CHECK: read_first: exact, owned, filled.
SHAPE(read_first) {
  for (int i = 0; i < n; i++) { READ(a[i]); WRITE(a[i]); }
}

// CHECK: stepping: exact, owned, filled.
SHAPE(stepping) {
  int *p = a + k; for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) WRITE(*p++);
}

// CHECK: row_stepping: exact, owned.
SHAPE(row_stepping) {
  for (int i = 0; i < n; i++, a += k) for (int j = 0; j < m; j++) READ(a[j]);
}

// CHECK: counting: exact, owned.
SHAPE(counting) {
  int c = 5; for (int i = 0; i < n; i++) { READ(a[c]); c -= 2; } READ(a[c]);
}

// CHECK: to_the_end: exact, owned, filled.
SHAPE(to_the_end) {
  int *end = a + n; while (a < end) WRITE(*a++);
}

// CHECK: helper: exact, owned.
SHAPE(helper) {
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) READ(a[at(clamp(i - 1, n), j, k)]);
}

// CHECK: unsigned_flat: exact, owned, filled.
SHAPE(unsigned_flat) {
  if (n > 0 && m > 0) for (unsigned i = 0; i < (unsigned)n; i++) for (unsigned j = 0; j < (unsigned)m; j++) WRITE(a[i * (unsigned)m + j]);
}

// CHECK: size_type: exact, owned.
SHAPE(size_type) {
  if (n > 0) for (size_t i = n; i-- > 0;) if (i + 1 < (size_t)n) READ(a[i + 1]);
}

// CHECK: narrow: exact, owned.
SHAPE(narrow) {
  for (int i = 0; i < n; i++) READ(a[(unsigned char)(i + k)]);
}

// CHECK: early_return: exact, owned.
SHAPE(early_return) {
  if (n < m) return; for (int i = 0; i < n; i++) { if (i < k) continue; READ(a[i]); }
}

// CHECK: if_data: bounded.
SHAPE(if_data) {
  for (int i = 0; i < n; i++) if (data[i] && i > 1) READ(a[i - 2]);
}

// CHECK: search: bounded.
SHAPE(search) {
  for (int i = 0; i < n; i++) { READ(a[i]); if (data[i]) break; }
}

// CHECK: jumps: bounded.
SHAPE(jumps) {
  for (int i = 0; i < n; i++) { if (data[i]) goto out; READ(a[i]); } READ(a[9]); out: READ(a[m]);
}

// CHECK: swapping: exact.
SHAPE(swapping) {
  int *p = a, *q = sum, *t; for (int s = 0; s < m; s++) { for (int i = 0; i < n && s % 2 == 0; i++) WRITE(p[i]); t = p; p = q; q = t; }
}

// CHECK: indirect: unbounded.
SHAPE(indirect) {
  for (int i = 0; i < n; i++) READ(a[data[i] + i]);
}

// CHECK: data_bound: unbounded.
SHAPE(data_bound) {
  for (int i = 0; i < data[0] + n; i++) READ(a[i]);
}

// CHECK: compacting: unbounded.
SHAPE(compacting) {
  int c = 0; for (int i = 0; i < n; i++) if (data[i]) WRITE(a[c++]);
}

// CHECK: wrapping: unbounded.
SHAPE(wrapping) {
  unsigned u = k; for (unsigned i = 1; i < 5; i++) READ(a[(i - 3 + u) >> 24]);
}

// CHECK: hashed: unbounded.
SHAPE(hashed) {
  for (unsigned i = 0; i < 5; i++) READ(a[i * 2654435761u >> 28]);
}
