// RUN: %hmppc --target=emulator --explain %cc -fsyntax-only %s 2>&1 | FileCheck %s

#pragma hmpp relax codelet
void relax(int steps, int m, int n, int pitch, const float w[n], float a[m * pitch], float b[m]) {
  // CHECK: :[[@LINE+1]]:3: remark: cuda: loop 't' runs in order: in a later iteration, '{{.*}}' is {{.*}} after '{{.*}}' is {{.*}}, and they may be one element
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+2]]:5: remark: cuda: loop 'j' runs on the grid's Y axis: its iterations are independent
    // CHECK: :[[@LINE+2]]:7: remark: cuda: loop 'i' runs on the grid's X axis: {{.*}} 'i' keeps a warp on neighbouring elements
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        a[j * pitch + i] += b[j];
    for (int j = 0; j < m; j++) {
      float sum = 0;
      // CHECK: :[[@LINE-2]]:5: remark: cuda: loop 'j' gets a warp to share i (reduce +:sum), if n >= 24: a warp then stays on neighbouring elements
      // CHECK: :[[@LINE+1]]:7: remark: cuda: loop 'i' otherwise runs in order within each thread
      for (int i = 0; i < n; i++)
        sum += w[i] * a[j * pitch + i];
      b[j] = sum;
    }
  }
}
// CHECK: remark: cuda: this loop runs as one kernel, {{.*}} where 'steps >= 4 && {{.*}}'
// CHECK: remark: cuda: this schedule needs '{{.*}}pitch >= n', which each call tests
// CHECK: remark: cpu: loop 'j' is shared among the threads
// CHECK: remark: cpu: loop 'i' runs in the vector lanes of each thread
