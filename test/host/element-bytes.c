// The element size of a mirror is found for any type of address, by either compiler.
// RUN: %cc -I%root/include -Wall -Wextra -Werror -fsanitize=undefined -fno-sanitize-recover %s -o %t
// RUN: %t | FileCheck %s
// RUN: clang-22 -I%root/include -Wall -Wextra -Werror %s -o %t && %t | FileCheck %s
#include <hmpp/clauses.h>
#include <stdio.h>

int main(int n, char **words) {
  const void *bytes = words;
  const short deep[1][2][1][2][1][2][1][2] = {0};
  float variable[n][n + 1][3];
  struct {
    char text[5];
  } record;
  // CHECK: 1 2 4 5 8
  printf("%ld %ld %ld %ld %ld\n", HMPPRT_ELEMENT_BYTES(bytes), HMPPRT_ELEMENT_BYTES(deep),
         HMPPRT_ELEMENT_BYTES(variable), HMPPRT_ELEMENT_BYTES(&record), HMPPRT_ELEMENT_BYTES(words));
  return 0;
}
