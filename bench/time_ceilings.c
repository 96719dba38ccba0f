/* Times what the examples are compared with: a copy on the device of as many floats as the stencil
   has, and cuBLAS's matrix product. Arguments: side, planes. */
#include "measure.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

struct problem {
  int n;
  long count;
  float *a;
  float *b;
  float *c;
  cublasHandle_t blas;
};

static void check(cudaError_t status) {
  if (status != cudaSuccess)
    fail("CUDA: %s", cudaGetErrorString(status));
}

static void check_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail("cuBLAS: %s", cublasGetStatusString(status));
}

static float *random_on_device(long count, unsigned seed) {
  void *device = NULL;
  check(cudaMalloc(&device, count * sizeof(float)));
  float *host = random_floats(count, seed);
  check(cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice));
  free(host);
  return device;
}

static void copy(const void *problem) {
  const struct problem *p = problem;
  check(cudaMemcpy(p->c, p->a, p->count * sizeof(float), cudaMemcpyDeviceToDevice));
  check(cudaDeviceSynchronize());
}

static void multiply(const void *problem) {
  const struct problem *p = problem;
  const float one = 1;
  const float zero = 0;
  int n = p->n;
  check_blas(cublasSgemm(p->blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, p->b, n, p->a, n, &zero,
                         p->c, n));
  check(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
  long n = positive_argument(argc, argv, 1);
  long count = positive_argument(argc, argv, 2) * n * n;
  struct cudaDeviceProp card;
  check(cudaGetDeviceProperties(&card, 0));
  printf("card\t%s\n", card.name);

  struct problem p = {(int)n, count, random_on_device(count, 1), random_on_device(n * n, 2),
                      random_on_device(count, 3)};
  /* Its default mode keeps full fp32 precision. */
  check_blas(cublasCreate(&p.blas));
  print_median("copy", copy, &p);
  print_median("cublas", multiply, &p);
  check_blas(cublasDestroy(p.blas));
  return 0;
}
