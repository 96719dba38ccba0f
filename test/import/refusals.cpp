// What C lacks keeps a codelet on the host. The warning points at the cause, and names a remedy.
// RUN: %hmppc g++ %s -o %t 2>&1 | FileCheck %s
// RUN: %t | FileCheck %s --check-prefix=OUTPUT
#include <algorithm>
#include <complex>
#include <cstdio>
#include <string>
#include <vector>

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a lambda{{.*}}; write a function
#pragma hmpp closure codelet
void closure(int a[1]) { [&] { a[0]++; }(); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'new' or 'delete'{{.*}}; declare a local array
#pragma hmpp heap codelet
void heap(int a[1]) { a[0] = *new int(a[0]); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}an exception{{.*}}; set a flag
#pragma hmpp thrower codelet
void thrower(int a[1]) { if (a[0]) throw 1; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a range-based 'for'{{.*}}; write a loop with a counter
#pragma hmpp each codelet
void each(int (&a)[4]) { for (int &x : a) x++; }

struct Counter {
  explicit Counter(int n) : n(n) {}
  int next() { return ++n; }
  int n;
};
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a constructor{{.*}}; use a struct that has none
#pragma hmpp built codelet
void built(int a[1]) { Counter c(1); a[0] = c.n; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a member function{{.*}}; write a function
#pragma hmpp method codelet
void method(Counter c[1]) { c->next(); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}class 'vector' is not a plain struct{{.*}}; pass its numbers
#pragma hmpp classy codelet
void classy(int a[1]) { std::vector<int> v; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}class 'complex' is not a plain struct{{.*}}; use '_Complex double'
#pragma hmpp waves codelet
void waves(int a[1]) { std::complex<float> z; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'sort' needs the host's library{{.*}}; write a helper
#pragma hmpp sorted codelet
void sorted(int a[9]) { std::sort(a, a + 9); }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}a cast to a reference{{.*}}; copy the bytes
#pragma hmpp punned codelet
void punned(float a[1]) { reinterpret_cast<int &>(a[0])++; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}reference to the result{{.*}}; put the result in a variable
#pragma hmpp chained codelet
void chained(int a[1]) { int &r = a[0] = 1; r++; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}this kind of reference{{.*}}; declare a pointer
#pragma hmpp bound codelet
void bound(int a[1]) { static const int &r = 1; a[0] = r; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}gets its value in the first call{{.*}}; make it automatic
#pragma hmpp once codelet
void once(int a[1]) { static const int first = a[0]; a[0] += first; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}declares a variable{{.*}}; declare it before the loop
#pragma hmpp tested codelet
void tested(int a[1]) { while (int n = a[0]) a[0] = n - 1; }

struct Preset { int n = 3; };
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}filled with default members{{.*}}; list all
#pragma hmpp preset codelet
void preset(int a[1]) { Preset p[9] = {{1}}; a[0] = p[a[0]].n; }

extern int &alias;
// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'alias' is a reference{{.*}}; pass it as an argument
#pragma hmpp aliased codelet
void aliased(int a[1]) { a[0] = alias; }

// CHECK: :[[#@LINE+5]]:{{[0-9]+}}: warning: {{.*}}this use of 'this'{{.*}}; copy the member
struct Bits {
  int low : 3;
  void get(int a[1]) {
#pragma hmpp region
    a[0] = low;
  }
};

// The runtime could not even hold the arguments of these, so their directives are dropped.

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'generic' is a template{{.*}}; make the codelet a plain function
#pragma hmpp generic codelet
template <class T> void generic(T *a) { a[0]++; }

// CHECK: :[[#@LINE+3]]:{{[0-9]+}}: warning: {{.*}}'scale' is a member function{{.*}}; make it a plain function
struct Field {
#pragma hmpp scale codelet
  void scale() { value *= 2; }
  int value = 3;
};

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'v' has the type 'std::vector<int> &'{{.*}}; pass numbers{{.*}}all of the group 'g'
#pragma hmpp <g> whole codelet
void whole(std::vector<int> &v) { v[0]++; }
#pragma hmpp <g> part codelet, args[a].transfer=manual
void part(int a[1]) { a[0] *= 5; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}the result has the type 'std::string'{{.*}}; return a number
#pragma hmpp text codelet
std::string text() { return "text"; }

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}it stands in a template{{.*}}; move it to a plain function
template <class T> void twice(T *a) {
#pragma hmpp region
  a[0] *= 2;
}

// CHECK: :[[#@LINE+2]]:{{[0-9]+}}: warning: {{.*}}'v' has the type 'std::vector<int> &'{{.*}}; take numbers and pointers
void through(std::vector<int> &v) {
#pragma hmpp region
  v[0] += 7;
}

// CHECK: :[[#@LINE+6]]:{{[0-9]+}}: warning: {{.*}}'secret' is a reference, a template or a private member{{.*}}; copy it
class Vault {
  static int secret;

public:
  static void open(int *a) {
#pragma hmpp region
    a[0] += secret;
  }
};
int Vault::secret = 100;

int target;
int &alias = target;

// OUTPUT: 127 6 text
int main() {
  std::vector<int> v{0};
  Field field;
#pragma hmpp generic callsite
  generic(v.data());
#pragma hmpp scale callsite
  field.scale();
#pragma hmpp <g> part advancedload, args[a]
#pragma hmpp <g> whole callsite
  whole(v);
#pragma hmpp <g> part callsite
  part(v.data());
#pragma hmpp part delegatedstore, args[a]
  twice(v.data());
  through(v);
  Vault::open(v.data());
#pragma hmpp text callsite
  std::printf("%d %d %s\n", v[0], field.value, text().c_str());
}
