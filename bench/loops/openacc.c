/* The main rows for GCC's OpenACC, under the same names and checks. Neighbouring threads touch
   neighbouring elements, and nothing else is tuned. */
#include "kernels/stencils.h"

/* NOLINTBEGIN(misc-unused-parameters): the directives use them. */
static void *uploaded(char *host, size_t bytes) {
  void *device = NULL;
#pragma acc enter data copyin(host[0 : bytes])
#pragma acc host_data use_device(host)
  device = host;
  return device;
}

static void download(char *host, size_t bytes) {
#pragma acc update self(host[0 : bytes])
}

static void discard(char *host, size_t bytes) {
#pragma acc exit data delete(host[0 : bytes])
}
/* NOLINTEND(misc-unused-parameters) */

static void run_on_device(const struct problem *p, enum step step,
                          void (*call)(const struct problem *)) {
  static struct problem device;
  struct layout layout = p->kernel->model->layout(p);
  void *const on_host[ARRAY_COUNT] = {p->a, p->b, p->c};
  void **on_device[ARRAY_COUNT] = {&device.a, &device.b, &device.c};
  if (step == CALL_WITH_TRANSFERS)
    device = *p;
  for (enum array array = A; array < ARRAY_COUNT; array++) {
    size_t bytes = count_of(layout.of[array]) * p->kernel->element_size;
    if (bytes != 0 && step == CALL_WITH_TRANSFERS)
      *on_device[array] = uploaded(on_host[array], bytes);
    if (bytes != 0 && step == RELEASE)
      discard(on_host[array], bytes);
  }
  if (step != RELEASE)
    call(&device);
  if (step == CALL_WITH_TRANSFERS)
    download(p->c, count_of(layout.of[C]) * p->kernel->element_size);
}

/* Comes before a body that sees the problem `p`, whose arrays are on the device. */
#define OPENACC_KERNEL(name, real, model, variant)                                                 \
  static void name(const struct problem *p);                                                       \
  static void run_##name(const struct problem *p, enum step step) {                                \
    run_on_device(p, step, name);                                                                  \
  }                                                                                                \
  ENROL(name, real, model, variant)                                                                \
  static void name(const struct problem *p)

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type. */
#define OPERANDS(real)                                                                             \
  long m = p->m;                                                                                   \
  long n = p->n;                                                                                   \
  long k = p->k;                                                                                   \
  const real *restrict a = p->a;                                                                   \
  real *restrict b = p->b;                                                                         \
  real *restrict c = p->c
/* NOLINTEND(bugprone-macro-parentheses) */

#define OVER_ROWS DIRECTIVE(acc parallel loop gang worker deviceptr(a, b, c))
#define OVER_ELEMENTS DIRECTIVE(acc parallel loop gang worker vector deviceptr(a, b, c))
#define ALONG_ROW DIRECTIVE(acc loop vector)

#define PRODUCT(name, real)                                                                        \
  OPENACC_KERNEL(name, real, product, PLAIN) {                                                     \
    OPERANDS(real);                                                                                \
    OVER_ROWS for (long i = 0; i < m; i++) {                                                       \
      ALONG_ROW for (long j = 0; j < n; j++) {                                                     \
        real sum = 0;                                                                              \
        for (long l = 0; l < k; l++)                                                               \
          sum += a[i * k + l] * b[l * n + j];                                                      \
        c[i * n + j] = sum;                                                                        \
      }                                                                                            \
    }                                                                                              \
  }

PRODUCT(sgemm_nn, float)
PRODUCT(dgemm_nn, double)

OPENACC_KERNEL(sgemv_n, float, product, PLAIN) {
  OPERANDS(float);
  OVER_ROWS for (long i = 0; i < m; i++) {
    float sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (long l = 0; l < k; l++)
      sum += a[i * k + l] * b[l];
    c[i] = sum;
  }
}

OPENACC_KERNEL(sgemv_t, float, product, TRANSPOSED_A) {
  OPERANDS(float);
#pragma acc parallel loop gang vector deviceptr(a, b, c)
  for (long i = 0; i < m; i++) {
    float sum = 0;
    for (long l = 0; l < k; l++)
      sum += a[l * m + i] * b[l];
    c[i] = sum;
  }
}

OPENACC_KERNEL(striad, float, triad, 0) {
  OPERANDS(float);
  OVER_ELEMENTS for (long i = 0; i < m * n; i++) {
    c[i] = a[i] + ALPHA * b[i];
  }
}

OPENACC_KERNEL(stranspose, float, transposition, 0) {
  OPERANDS(float);
  OVER_ROWS for (long j = 0; j < n; j++) {
    ALONG_ROW for (long i = 0; i < m; i++) {
      c[j * m + i] = a[i * n + j];
    }
  }
}

#define STENCIL(name, model, variant, rim, z_rim, sum)                                             \
  OPENACC_KERNEL(name, float, model, variant) {                                                    \
    long m = p->m;                                                                                 \
    long n = p->n;                                                                                 \
    long k = p->k;                                                                                 \
    const float *in = p->a;                                                                        \
    float *c = p->c;                                                                               \
    DIRECTIVE(acc parallel loop gang worker collapse(2) deviceptr(in, c))                          \
    for (long z = (z_rim); z < k - (z_rim); z++)                                                   \
      for (long y = (rim); y < m - (rim); y++) {                                                   \
        ALONG_ROW for (long x = (rim); x < n - (rim); x++) {                                       \
          const float (*a)[m][n] = (const void *)in;                                               \
          c[(z * m + y) * n + x] = (sum);                                                          \
        }                                                                                          \
      }                                                                                            \
  }

STENCIL(box_5x5, box, CONSTANT_WEIGHTS, 2, 0, BOX_SUM)
STENCIL(star_7, star, 1, 1, 1, STAR_7_SUM)
STENCIL(star_25, star, 4, 4, 4, STAR_25_SUM)

static void queue_sweep(long m, long n, const float *from, float *to) {
#pragma acc parallel loop gang vector collapse(2) deviceptr(from, to) async
  for (long y = 1; y < m - 1; y++)
    for (long x = 1; x < n - 1; x++) {
      long at = y * n + x;
      to[at] = 0.25f * (from[at - n] + from[at + n] + from[at - 1] + from[at + 1]);
    }
}

OPENACC_KERNEL(jacobi_sweeps, float, jacobi, SWEEP_BACK) {
  for (int step = 0; step < p->k; step++) {
    queue_sweep(p->m, p->n, p->c, p->b);
    queue_sweep(p->m, p->n, p->b, p->c);
  }
#pragma acc wait
}
