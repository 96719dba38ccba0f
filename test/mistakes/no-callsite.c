// RUN: %check-warnings

#pragma hmpp forgotten codelet
#pragma hmpp elsewhere codelet
void twice(float a[4]) {
  for (int i = 0; i < 4; i++)
    a[i] *= 2;
}

void plain_call(float *a) {
#pragma hmpp forgotten advancedload, args[a]
  twice(a);
// CHECK: :[[#@LINE+2]]:24: warning: the label 'forgotten' has a load and a store but no 'callsite', {{.*}} before the call of 'twice' [-Whmpp-no-callsite]
// CHECK: :[[#@LINE-2]]:3: note: this call runs on the host
#pragma hmpp forgotten delegatedstore, args[a]
}

// All that follows is correct.

void compute(float *a);

void callsite_in_another_file(float *a) {
#pragma hmpp elsewhere advancedload, args[a]
  compute(a);
#pragma hmpp elsewhere delegatedstore, args[a]
}

#pragma hmpp <g> group
#pragma hmpp <g> mapbyname, a
#pragma hmpp <g> mover codelet
#pragma hmpp <g> worker codelet
static void bump(float a[4]) {
  a[0] += 1;
}

void partner_is_called(float *a) {
#pragma hmpp <g> mover advancedload, args[a]
#pragma hmpp <g> worker callsite, args[a].noupdate
  bump(a);
#pragma hmpp <g> mover delegatedstore, args[a]
}
