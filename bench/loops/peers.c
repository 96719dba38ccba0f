/* Times what the rows are compared with. Arguments, for each peer: its name, m, n, k, batch and
   pad. The names are sgemm_nn to dgemm_tt, dsyrk, and copy, which reads and writes m bytes in all.
 */
#include "../measure.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARGUMENTS_PER_PEER = 6, RANDOM_VALUES = 1 << 20 };

struct problem {
  const char *name;
  long m;
  long n;
  long k;
  long batch;
  long pad;
  int is_double;
  void *a;
  void *b;
  void *c;
  cublasHandle_t blas;
};

#define CHECK(call)                                                                                \
  do {                                                                                             \
    int status = (call);                                                                           \
    if (status != 0)                                                                               \
      fail("%s failed with status %d", #call, status);                                             \
  } while (0)

/* Repeats one block of random values, since zeros would run faster than real data. */
static void *random_on_device(long count, int is_double) {
  static double doubles[RANDOM_VALUES];
  static float *floats;
  if (!floats) {
    floats = random_floats(RANDOM_VALUES + 1, 1);
    for (long at = 0; at < RANDOM_VALUES; at++)
      doubles[at] = floats[at] + floats[at + 1] / 3e7;
  }
  long size = is_double ? sizeof(double) : sizeof(float);
  char *device = NULL;
  CHECK(cudaMalloc((void **)&device, count * size));
  long done = count < RANDOM_VALUES ? count : RANDOM_VALUES;
  CHECK(cudaMemcpy(device, is_double ? (void *)doubles : floats, done * size, cudaMemcpyDefault));
  for (; done < count; done *= 2) {
    long more = done < count - done ? done : count - done;
    CHECK(cudaMemcpy(device + done * size, device, more * size, cudaMemcpyDefault));
  }
  return device;
}

static void copy(const void *problem) {
  const struct problem *p = problem;
  /* Whole pages, lest a ragged end slow the peer. */
  CHECK(cudaMemcpy(p->c, p->a, p->m / 2 / 4096 * 4096, cudaMemcpyDeviceToDevice));
  CHECK(cudaDeviceSynchronize());
}

/* cuBLAS stores columns, so it is asked for the transposed product. */
static void multiply(const void *problem) {
  const struct problem *p = problem;
  const char *letters = p->name + strlen("sgemm_");
  cublasOperation_t on_a = letters[0] == 't' ? CUBLAS_OP_T : CUBLAS_OP_N;
  cublasOperation_t on_b = letters[1] == 't' ? CUBLAS_OP_T : CUBLAS_OP_N;
  int m = (int)p->m;
  int n = (int)p->n;
  int k = (int)p->k;
  int lda = (on_a == CUBLAS_OP_T ? m : k) + (int)p->pad;
  int ldb = (on_b == CUBLAS_OP_T ? k : n) + (int)p->pad;
  int ldc = n + (int)p->pad;
  if (p->is_double)
    CHECK(cublasDgemm(p->blas, on_b, on_a, n, m, k, &(double){1}, p->b, ldb, p->a, lda,
                      &(double){0}, p->c, ldc));
  else if (p->batch == 1)
    CHECK(cublasSgemm(p->blas, on_b, on_a, n, m, k, &(float){1}, p->b, ldb, p->a, lda, &(float){0},
                      p->c, ldc));
  else
    CHECK(cublasSgemmStridedBatched(p->blas, on_b, on_a, n, m, k, &(float){1}, p->b, ldb,
                                    p->k * p->n, p->a, lda, p->m * p->k, &(float){0}, p->c, ldc,
                                    p->m * p->n, (int)p->batch));
  CHECK(cudaDeviceSynchronize());
}

static void update(const void *problem) {
  const struct problem *p = problem;
  CHECK(cublasDsyrk(p->blas, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, (int)p->n, (int)p->k,
                    &(double){1.5}, p->a, (int)(p->k + p->pad), &(double){0.75}, p->c,
                    (int)(p->n + p->pad)));
  CHECK(cudaDeviceSynchronize());
}

static void *matrices(const struct problem *p, long rows, long columns) {
  return random_on_device(p->batch * (rows + p->pad) * (columns + p->pad), p->is_double);
}

static void time_peer(struct problem *p) {
  if (p->batch > 1 && (p->is_double || p->pad != 0))
    fail("%s: a batch must be of floats, with no padding", p->name);
  if (strcmp(p->name, "copy") == 0) {
    p->a = random_on_device(p->m / 8 + 1, 0);
    p->c = random_on_device(p->m / 8 + 1, 0);
    print_median(p->name, copy, p);
  } else if (strcmp(p->name, "dsyrk") == 0) {
    p->a = matrices(p, p->n, p->k);
    p->c = matrices(p, p->n, p->n);
    print_median(p->name, update, p);
  } else if (strstr(p->name, "gemm_") == p->name + 1 && strlen(p->name) == strlen("sgemm_nn")) {
    p->a = matrices(p, p->m, p->k);
    p->b = matrices(p, p->k, p->n);
    p->c = matrices(p, p->m, p->n);
    print_median(p->name, multiply, p);
  } else {
    fail("there is no peer '%s'", p->name);
  }
  fflush(stdout);
  CHECK(cudaFree(p->a));
  CHECK(cudaFree(p->b));
  CHECK(cudaFree(p->c));
}

int main(int argc, char **argv) {
  if ((argc - 1) % ARGUMENTS_PER_PEER != 0)
    fail("usage: %s [PEER M N K BATCH PAD]...", argv[0]);
  struct cudaDeviceProp card;
  CHECK(cudaGetDeviceProperties(&card, 0));
  printf("card\t%s\n", card.name);
  /* Its default mode keeps full precision. */
  cublasHandle_t blas = NULL;
  CHECK(cublasCreate(&blas));
  for (int at = 1; at < argc; at += ARGUMENTS_PER_PEER) {
    struct problem p = {.name = argv[at],
                        .m = positive_argument(argc, argv, at + 1),
                        .n = positive_argument(argc, argv, at + 2),
                        .k = positive_argument(argc, argv, at + 3),
                        .batch = positive_argument(argc, argv, at + 4),
                        .pad = strtol(argv[at + 5], NULL, 10),
                        .is_double = argv[at][0] == 'd',
                        .blas = blas};
    time_peer(&p);
  }
  CHECK(cublasDestroy(blas));
  return 0;
}
