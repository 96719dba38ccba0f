// RUN: %check-warnings
// RUN: %hmppc -fsyntax-only -Werror -Wno-hmpp-unstored-result %s

#include <hmpp/hmpp.h>

#pragma hmpp waited codelet
#pragma hmpp partly codelet
#pragma hmpp early codelet, asynchronous
#pragma hmpp scratch codelet
#pragma hmpp later codelet
#pragma hmpp last codelet
#pragma hmpp direct codelet
#pragma hmpp mirrored codelet, args[low;high].mirror
static void split(const int in[8], int low[8], int high[8]) {
  for (int i = 0; i < 8; i++) {
    low[i] = in[i] % 16;
    high[i] = in[i] / 16;
  }
}

int only_waited_for(int *in, int *a, int *b) {
// CHECK: :[[#@LINE+1]]:21: warning: this asynchronous call writes 'low', which is never stored; add 'delegatedstore, args[low]', since 'synchronize' only waits [-Whmpp-unstored-result]
#pragma hmpp waited callsite, asynchronous
  split(in, a, b);
#pragma hmpp waited synchronize
// CHECK: :[[#@LINE+1]]:10: note: the host reads the old contents of 'a' here
  return a[0];
}

int one_of_two(int *in, int *a, int *b) {
// CHECK: :[[#@LINE+1]]:{{.*}} warning: this asynchronous call writes 'high'
#pragma hmpp partly callsite, asynchronous
  split(in, a, b);
#pragma hmpp partly delegatedstore, args[low]
  return a[0] + b[0];
}

void released_first(int *in, int *a, int *b) {
#pragma hmpp early delegatedstore, args[low;high]
// CHECK: :[[#@LINE+2]]:{{.*}} warning: this asynchronous call writes 'low'
// CHECK: :[[#@LINE+1]]:{{.*}} warning: this asynchronous call writes 'high'
#pragma hmpp early callsite
  split(in, a, b);
#pragma hmpp early release
}

int region(int *in) {
  int out[8];
// CHECK: :[[#@LINE+1]]:{{.*}} warning: this asynchronous call writes 'out'
#pragma hmpp copy region, asynchronous
  for (int i = 0; i < 8; i++)
    out[i] = in[i];
#pragma hmpp copy synchronize
  return out[0];
}

// All that follows is correct.

int scratch_stays(int *in, int *a, int *b) {
#pragma hmpp scratch callsite, asynchronous
  split(in, a, b);
#pragma hmpp scratch delegatedstore, args[low]
  return a[0];
}

void start(int *in, int *a, int *b) {
#pragma hmpp later callsite, asynchronous
  split(in, a, b);
}

void finish(void) {
#pragma hmpp later delegatedstore, args[*]
}

int last_call_downloads(int *in, int *a, int *b) {
#pragma hmpp last callsite, asynchronous
  split(in, a, b);
#pragma hmpp last callsite
  split(in, a, b);
#pragma hmpp last release
  return a[0];
}

void *used_on_device(int *in, int *a, int *b) {
#pragma hmpp direct callsite, asynchronous
  split(in, a, b);
  return hmpp_argument_buffer(0, "direct", "low").address;
}

void fetch(int *mirror);

int stored_in_another_file(int *in, int *a, int *b) {
#pragma hmpp mirrored callsite, asynchronous
  split(in, a, b);
  fetch(a);
  return a[0];
}

#pragma hmpp <g> group
#pragma hmpp <g> map, args[make::to; use::from]
#pragma hmpp <g> make codelet
#pragma hmpp <g> use codelet
static void copy(const int from[8], int to[8]) {
  for (int i = 0; i < 8; i++)
    to[i] = from[i];
}

void handed_on(int *a, int *b, int *c) {
#pragma hmpp <g> make callsite, asynchronous
  copy(a, b);
#pragma hmpp <g> use callsite, args[from].noupdate
  copy(b, c);
#pragma hmpp <g> release
}
