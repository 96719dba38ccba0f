// RUN: %check-warnings
// RUN: %hmppc -fsyntax-only -Werror -Wno-hmpp-early-load %s

#include <stdlib.h>
#include <string.h>

#pragma hmpp twice codelet, args[a].transfer=manual
#pragma hmpp each codelet
#pragma hmpp placed codelet
#pragma hmpp mirrored codelet, args[a].mirror
static void twice(int n, float a[n]) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

static void fill(int n, float *to) {
  for (int i = 0; i < n; i++)
    if (i % 2)
      to[i] = i;
}

static float sum(int n, float *from) {
  return from[0] + from[n - 1];
}

void read_input(float *to);

void filled_by_call(void) {
  float data[8];
// CHECK: :[[#@LINE+1]]:38: warning: 'data' is uploaded before it is filled, {{.*}}; move this 'advancedload' below the code that fills it [-Whmpp-early-load]
#pragma hmpp each advancedload, args[a]
// CHECK: :[[#@LINE+1]]:3: note: 'data' is written here
  fill(8, data);
// CHECK: :[[#@LINE+1]]:19: note: this call does not upload 'data' again
#pragma hmpp each callsite, args[a].advancedload=true
  twice(8, data);
}

void filled_by_loop(int n, float *data) {
  for (int pass = 0; pass < 3; pass++) {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'data' is uploaded before it is changed, {{.*}} the code that changes it
#pragma hmpp twice advancedload, args[a], args[a].addr="&data[0]"
    for (int i = 0; i < n; i++)
// CHECK: :[[#@LINE+1]]:7: note: 'data' is written here
      data[i] = pass;
#pragma hmpp twice callsite
    twice(n, data);
  }
}

void address_stated_earlier(float *data) {
#pragma hmpp placed allocate, args[a].size={8}, args[a].hostdata="data"
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'data' is uploaded before
#pragma hmpp placed advancedload, args[a]
  fill(8, data);
#pragma hmpp placed callsite, args[a].noupdate
  twice(8, data);
}

void filled_in_another_file(int n) {
  float *data = malloc(n * sizeof *data);
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'data' is uploaded before
#pragma hmpp twice advancedload, args[a], args[a].addr="data"
// CHECK: :[[#@LINE+1]]:3: note: 'data' may be written here
  read_input(data);
#pragma hmpp twice callsite
  twice(n, data);
}

struct field {
  float *u, *v;
};

void member_of_mirror(int n, struct field *f) {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'f->u' is uploaded before
#pragma hmpp advancedload data[f->u]
  memset(f->u, 0, n * sizeof(float));
#pragma hmpp mirrored callsite
  twice(n, f->u);
}

#pragma hmpp <g> group
#pragma hmpp <g> map, args[first::a; second::a]
#pragma hmpp <g> resident
static float table[8];
#pragma hmpp <g> first codelet
#pragma hmpp <g> second codelet
static void look_up(float a[8]) {
  for (int i = 0; i < 8; i++)
    a[i] += table[i];
}

void mapped_and_resident(float *data) {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'data' is uploaded before
#pragma hmpp <g> first advancedload, args[a], args[a].addr="data"
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'table' is uploaded before
#pragma hmpp <g> advancedload, args[::table]
  fill(8, data);
  fill(8, table);
#pragma hmpp <g> second callsite, args[a].noupdate
  look_up(data);
}

void region(void) {
  float in[8], out[8];
// CHECK: :[[#@LINE+1]]:{{.*}} warning: 'in' is uploaded before
#pragma hmpp copy advancedload, args[in]
  fill(8, in);
#pragma hmpp copy region, args[in].advancedload=true
  for (int i = 0; i < 8; i++)
    out[i] = in[i];
}

// All that follows is correct.

void call_uploads_again(int n, float *data) {
#pragma hmpp each advancedload, args[a]
  fill(n, data);
#pragma hmpp each callsite
  twice(n, data);
}

float only_read(int n, float *data) {
#pragma hmpp twice advancedload, args[a], args[a].addr="data"
  float before = sum(n, data);
  read_input(data + n);
#pragma hmpp twice callsite
  twice(n, data);
  return before;
}

static void upload(float *data) {
#pragma hmpp twice advancedload, args[a], args[a].addr="data"
}

void loaded_again(int n, float *data, int changes) {
#pragma hmpp twice advancedload, args[a], args[a].addr="data"
  fill(n, data);
  if (changes)
    upload(data);
#pragma hmpp twice callsite
  twice(n, data);
}

void other_half(int n, float *data) {
#pragma hmpp twice advancedload, args[a], args[a].addr="data"
  fill(n, data + n);
  for (int i = n; i < 2 * n; i++)
    data[i] = 1;
#pragma hmpp twice callsite
  twice(n, data);
}

void other_section(int n, float *data) {
#pragma hmpp twice advancedload, args[a], args[a].addr="data", args[a].section={n/2:n-1}
  fill(n / 2, data);
#pragma hmpp twice callsite
  twice(n, data);
}

void swapped(int n, float *front, float *back) {
  for (int pass = 0; pass < 4; pass++) {
#pragma hmpp advancedload data[back]
    float *was = front;
    front = back;
    back = was;
    fill(n, back);
#pragma hmpp mirrored callsite
    twice(n, front);
  }
}

void host_or_device(int n, float *data, int offloads) {
#pragma hmpp twice advancedload, args[a], args[a].addr="data"
  if (!offloads)
    twice(n, data);
  if (offloads) {
#pragma hmpp twice callsite
    twice(n, data);
  }
}
