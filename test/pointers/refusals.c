// What cannot be done with pointers in structs and tables is refused with its place and a remedy.
// RUN: %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=warning:
struct block { int n; float *v, *w; struct block *next; void *data; };

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the pointer member 'v' is used, of a struct that is made or chosen only as the code runs; reach it
#pragma hmpp each codelet
void each(int n, struct block *b) { for (int k = 0; k < n; k++) b[k].v[0] = 1; }

static void clear(struct block *b) { b->v[0] = 0; }
// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the pointer member 'v' is used, of a struct that is made or chosen
#pragma hmpp passed codelet
void passed(int k, struct block *b) { clear(&b[k]); }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the pointer member 'next' is used, of a struct that is made or chosen
#pragma hmpp list codelet
void list(struct block *b) { for (; b; b = b->next) b->n++; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the pointer member 'v' is followed and may also be changed, {{.*}}; only exchange it
#pragma hmpp stepped codelet
void stepped(struct block *b) { *b->v++ = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the pointer member 'v' is followed and may also be changed
#pragma hmpp copied codelet
void copied(struct block *b, struct block *c) { *b = *c; b->v[0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the pointer member 'v' is followed and may also be changed
#pragma hmpp punned codelet
void punned(struct block *b) { ((long *)b)[1] += 4; b->v[0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} this pointer is stored in a struct, {{.*}}; keep it in a pointer variable
#pragma hmpp stored codelet
void stored(struct block *b, float *p) { b->v = p; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} this pointer is stored in a struct
#pragma hmpp built codelet
void built(struct block b[1], float *p) { struct block made = {1, p}; b[0] = made; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the type of the data behind 'b->data' is unknown
#pragma hmpp untyped codelet
void untyped(struct block *b) { *(float *)b->data = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the size of 'b->v' is not known; add args[b->v].size={...} to the codelet directive
#pragma hmpp unsized codelet
static void unsized(struct block *b, int *at) { b->v[at[b->n]] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} 'b' holds pointers, so it cannot be a mirror; make mirrors of its pointer members
#pragma hmpp mirrored codelet, args[b].mirror
void mirrored(struct block *b) { b->v[0] = 1; }

#pragma hmpp <g> resident
struct block kept;
// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} 'kept' holds pointers, so it cannot be resident; say args[kept.v].transfer=manual
#pragma hmpp <g> keeper codelet
void keeper(void) { kept.v[0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} a pointer in a table of rows is changed, {{.*}}; exchange the elements
#pragma hmpp pivot codelet
void pivot(int k, double **a) { double *row = a[k]; a[k] = a[0]; a[0] = row; }

// CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} a pointer in a table of rows is changed
static void advance(double **row) { ++*row; }
#pragma hmpp advanced codelet
void advanced(double **a) { advance(&a[1]); }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the address of a row of 'a' is tested
#pragma hmpp ended codelet, args[a].size={9,9}
void ended(double **a) { for (int i = 0; a[i]; i++) a[i][0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the address of a row of 'a' is tested
#pragma hmpp skipped codelet
void skipped(int i, double **a) { double *row = a[i]; if (row != 0) row[0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the address of a row of 'a' is tested
#pragma hmpp same codelet
void same(int i, double **a) { a[0][0] = a[i] == a[0]; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the address of a row of 'a' is tested
#pragma hmpp pitch codelet
void pitch(double **a) { a[0][0] = a[1] - a[0]; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} this table of rows is mixed with another kind of pointer
#pragma hmpp cast codelet
void cast(double **a) { ((long **)a)[0][0] = 1; }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} this table of rows is mixed with another kind of pointer
#pragma hmpp bytes codelet
void bytes(double **a) { __builtin_memmove(a, a + 1, sizeof *a); }

static void first(double **rows) { rows[0][0] = 1; }
// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} 'first' takes 'rows' for a table of rows, but this one does not come from the host
#pragma hmpp local codelet
void local(double p[1]) { double *rows[] = {p}; first(rows); }

// CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} the size of 'a' is not known; add args[a].size={rows,columns}
#pragma hmpp gathered codelet
static void gathered(double **a, int k, int at[9]) { a[0][at[k]] = 1; }
