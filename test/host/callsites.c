// A callsite evaluates and converts its actuals as the call would, wherever the call stands.
// RUN: %check-program %s
// RUN: %hmppc --target=cpu %s -o %t && HMPP_TARGET=cpu HMPP_PROFILE=%t.json %t
// Each of the 12 calls of `total` that a directive covers uploads `a` once.
// RUN: grep -o '"upload"' %t.json | wc -l | FileCheck %s
// CHECK: {{^}}12{{$}}
#include <stdio.h>

typedef struct {
  short low;
  double high;
} Bounds;
enum Mode { PLAIN, DOUBLED = 2 };

#pragma hmpp sum codelet, args[a].size={n}
static double total(unsigned char n, const float *a, float scale, enum Mode mode, Bounds bounds) {
  double sum = bounds.low + bounds.high;
  for (int i = 0; i < n; i++)
    sum += a[i] * scale * (mode + 1);
  return sum;
}

#pragma hmpp none codelet
static int constant(void) {
  return 42;
}

#pragma hmpp old codelet
static float old();

static int traced(int value) {
  printf("actual %d\n", value);
  return value;
}

static struct {
  float data[4];
} grid = {{1, 2, 3, 4}};

#define data (grid.data)
#define REST 0.1, PLAIN, bounds
#define SHOW(call) printf("%s = %g at line %d\n", #call, call, __LINE__)
#define IN_BODY(n) total(n, data, REST)
#define TIMED(call) traced(-1); result = call; traced(-2)
#define KERNEL total
#define OFFLOAD(n) _Pragma("hmpp sum callsite") result = IN_BODY(n); _Pragma("hmpp sum synchronize")
#define HMPP(text) _Pragma(#text)

int main(void) {
  Bounds bounds = {1, 0.5};
  float *cursor = data;
  double result;
#pragma hmpp sum callsite
  result = total(traced(258), cursor++, traced(3), DOUBLED, (Bounds){2, 4});
  printf("%g %d\n", result, (int)(cursor - data));
#pragma hmpp sum callsite
  double declared = 1 + (total)(4, data, REST);
  printf("%.12g\n", declared);
#pragma hmpp sum callsite
  SHOW(total(3, data, REST));
#pragma hmpp sum callsite
  printf("%g\n", IN_BODY(2));
  printf("plain %g\n", IN_BODY(1));
#pragma hmpp sum callsite
  TIMED(total(4, data, // Its lines still count.
              REST));
  printf("%g at %s:%d\n", result, __FILE__, __LINE__);
#pragma hmpp sum callsite
  if (KERNEL(1, data, REST) > 0)
    puts("positive");
  for (int n = 1; n <= 3; n++)
#pragma hmpp sum callsite
    printf("%g\n", IN_BODY(n));
  OFFLOAD(2) OFFLOAD(3)
  printf("%g\n", result);
  HMPP(hmpp sum callsite) result = total(1, data, REST);
  printf("%g\n", result);
#pragma hmpp none callsite
  printf("%d\n", constant());
#pragma hmpp old callsite
  printf("%g at line %d\n", old('a', 0.25f), __LINE__);
  return 0;
}

static float old(letter, part)
char letter;
float part;
{
  return letter + part;
}

// Generated code follows these, and must not mind.
#define total broken
#define original broken
#define float broken
