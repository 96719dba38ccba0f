// RUN: %check-warnings
// RUN: %hmppc -fsyntax-only -Werror -Wno-hmpp-output-read %s

#pragma hmpp product codelet, args[y].io=out
void product(int n, const float m[n][n], const float x[n], float y[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
// CHECK: :[[#@LINE+2]]:7: warning: 'y' is 'io=out', but is read here before it is written; set it first, or say args[y].io=inout [-Whmpp-output-read]
// CHECK: :[[#@LINE-5]]:{{.*}} note: its direction is given here
      y[i] += m[i][j] * x[j];
}

static void scale(float *row, int n) {
  for (int j = 0; j < n; j++)
    row[j] = row[j] * 2;
}

#pragma hmpp helped codelet, args[m].io=out
void helped(int n, float m[n][n]) {
  for (int i = 0; i < n; i++)
// CHECK: :[[#@LINE+1]]:5: warning: 'm' is 'io=out'
    scale(m[i], n);
}

void region(int n, int *counts) {
#pragma hmpp region, args[counts].io=out
  for (int i = 0; i < n; i++)
    if (i % 3)
// CHECK: :[[#@LINE+1]]:7: warning: 'counts' is 'io=out'
      counts[i]++;
}

// All that follows is correct.

#pragma hmpp cleared codelet, args[y].io=out
void cleared(int n, const float x[n], float y[n]) {
  for (int i = 0; i < n; i++) {
    y[i] = sizeof y[0];
    for (int j = 0; j < n; j++)
      y[i] += x[j];
  }
}

#pragma hmpp recurrences codelet, args[y;z].io=out
void recurrences(int n, const float x[n], float y[n], float z[n]) {
  for (int i = 0; i < n; i++) {
    float sum = x[i];
    for (int j = 0; j < i; j++)
      sum -= y[j];
    y[i] = sum;
    z[i] = i ? z[i - 1] + x[i] : 0;
  }
}

#pragma hmpp aliased codelet, args[y].io=out
void aliased(int n, float y[n]) {
  for (float *p = y; p < y + n; p++)
    *p = 1;
  y[0] += 1;
}
