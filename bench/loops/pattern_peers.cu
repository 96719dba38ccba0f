// Times the patterns in CUB, cuSPARSE and cuBLAS, on the same inputs. The arguments and the output
// are those of peers.c. Workspaces and cuSPARSE's preprocessing are not timed.
extern "C" {
#include "../measure.h"
}
#include "pattern_inputs.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cublas_v2.h>
#include <cusparse.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstdio>
#include <string>
#include <vector>

#define CHECK(...)                                                                                 \
  do {                                                                                             \
    if (int status = (__VA_ARGS__); status != 0)                                                   \
      fail("%s failed with status %d", #__VA_ARGS__, status);                                      \
  } while (0)

namespace {

constexpr int argumentsPerPeer = 6;
constexpr int threads = 256;

class Memory {
public:
  ~Memory() {
    for (void *block : blocks)
      CHECK(cudaFree(block));
  }

  template <class T> T *take(size_t count) {
    CHECK(cudaMalloc(&blocks.emplace_back(), count * sizeof(T)));
    return static_cast<T *>(blocks.back());
  }

private:
  std::vector<void *> blocks;
};

template <class T> __global__ void fill(T *values, long count, long first) {
  long at = long(blockIdx.x) * threads + threadIdx.x;
  if (at < count)
    values[at] = sizeof(T) == 1 ? T(byte_element(at)) : T(element(first + at));
}

template <class T> T *elements(Memory &memory, long count, long first = 0) {
  T *values = memory.take<T>(count);
  fill<<<count / threads + 1, threads>>>(values, count, first);
  CHECK(cudaGetLastError());
  return values;
}

template <class Run> void printTime(const std::string &name, const Run &run) {
  auto once = [](const void *erased) {
    (*static_cast<const Run *>(erased))();
    CHECK(cudaDeviceSynchronize());
  };
  print_median(name.c_str(), once, &run);
}

struct Product {
  const float *a;
  const float *b;
  __device__ float operator()(int at) const { return a[at] * b[at]; }
};

struct IsPositive {
  __device__ bool operator()(float value) const { return value > 0; }
};

void timeCub(const std::string &name, int n) {
  Memory memory;
  const float *a = elements<float>(memory, n);
  float *b = elements<float>(memory, n, n);
  const unsigned char *bytes = elements<unsigned char>(memory, n);
  float *total = memory.take<float>(1);
  int *counts = memory.take<int>(BINS);
  void *space = nullptr;
  size_t size = 0;
  auto run = [&] {
    if (name == "cub_sum")
      CHECK(cub::DeviceReduce::Sum(space, size, a, total, n));
    else if (name == "cub_dot")
      CHECK(cub::DeviceReduce::TransformReduce(space, size, thrust::counting_iterator<int>(0),
                                               total, n, cuda::std::plus<>(), Product{a, b}, 0.0f));
    else if (name == "cub_index_of_maximum")
      CHECK(cub::DeviceReduce::ArgMax(space, size, a, total, counts, n));
    else if (name == "cub_prefix_sum")
      CHECK(cub::DeviceScan::InclusiveSum(space, size, a, b, n));
    else if (name == "cub_compaction")
      CHECK(cub::DeviceSelect::If(space, size, a, b, counts, n, IsPositive()));
    else if (name == "cub_histogram")
      CHECK(cub::DeviceHistogram::HistogramEven(space, size, bytes, counts, BINS + 1, 0, int(BINS),
                                                n));
    else
      fail("there is no peer '%s'", name.c_str());
  };
  run();
  space = memory.take<char>(size);
  printTime(name, run);
}

template <class T> __global__ void fillMatrix(matrix m, int *column, T *value) {
  long at = long(blockIdx.x) * threads + threadIdx.x;
  if (at >= m.nonzeros)
    return;
  int row = 0;
  for (int step = 1 << 30; step > 0; step /= 2)
    if (step < m.rows - row && m.start[row + step] <= at)
      row += step;
  column[at] = column_of(&m, row, at);
  value[at] = T(entry_of(&m, at));
}

/// `y = A x`
template <class T> class SparseProduct {
public:
  SparseProduct(cusparseHandle_t library, matrix_kind kind, long nonzeros, int even)
      : library(library) {
    matrix m = matrix_rows(kind, nonzeros, even);
    if (!m.start)
      fail("no memory for a matrix");
    rows = m.rows;
    int *start = memory.take<int>(rows + 1);
    CHECK(cudaMemcpy(start, m.start, (rows + 1) * sizeof(int), cudaMemcpyDefault));
    free(m.start);
    m.start = start;
    int *column = memory.take<int>(m.nonzeros);
    T *value = memory.take<T>(m.nonzeros);
    fillMatrix<<<m.nonzeros / threads + 1, threads>>>(m, column, value);
    x = elements<T>(memory, rows);
    y = elements<T>(memory, rows);
    CHECK(cusparseCreateCsr(&a, rows, rows, m.nonzeros, start, column, value, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    CHECK(cusparseCreateDnVec(&in, rows, x, type));
    CHECK(cusparseCreateDnVec(&out, rows, y, type));
    size_t size = 0;
    call(cusparseSpMV_bufferSize, &size);
    space = memory.take<char>(size);
    call(cusparseSpMV_preprocess, space);
  }

  ~SparseProduct() {
    CHECK(cusparseDestroySpMat(a));
    CHECK(cusparseDestroyDnVec(in));
    CHECK(cusparseDestroyDnVec(out));
  }

  void operator()() const { call(cusparseSpMV, space); }

  Memory memory;
  int rows;
  T *x;
  T *y;

private:
  static constexpr cudaDataType type = sizeof(T) == sizeof(float) ? CUDA_R_32F : CUDA_R_64F;

  template <class Function, class Last> void call(Function function, Last last) const {
    const T one = 1;
    const T zero = 0;
    CHECK(function(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, in, &zero, out, type,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  cusparseHandle_t library;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t in;
  cusparseDnVecDescr_t out;
  void *space;
};

void timeGradientStep(const std::string &name, SparseProduct<double> &&product) {
  cublasHandle_t blas = nullptr;
  CHECK(cublasCreate(&blas));
  int n = product.rows;
  double *d = product.x;
  double *q = product.y;
  double *x = elements<double>(product.memory, n);
  double *r = elements<double>(product.memory, n);
  double norm = 0;
  CHECK(cublasDdot(blas, n, r, 1, r, 1, &norm));
  printTime(name, [&] {
    product();
    double curvature = 0;
    CHECK(cublasDdot(blas, n, d, 1, q, 1, &curvature));
    const double alpha = norm / curvature;
    const double negated = -alpha;
    CHECK(cublasDaxpy(blas, n, &alpha, d, 1, x, 1));
    CHECK(cublasDaxpy(blas, n, &negated, q, 1, r, 1));
    const double before = norm;
    CHECK(cublasDdot(blas, n, r, 1, r, 1, &norm));
    const double beta = norm / before;
    const double one = 1;
    CHECK(cublasDscal(blas, n, &beta, d, 1));
    CHECK(cublasDaxpy(blas, n, &one, r, 1, d, 1));
  });
  CHECK(cublasDestroy(blas));
}

void timeCusparse(const std::string &name, cusparseHandle_t library, long nonzeros, int even) {
  auto says = [&](const char *word) { return name.find(word) != std::string::npos; };
  matrix_kind kind = says("even") ? EVEN : says("power_law") ? POWER_LAW : SCATTERED;
  if (says("gradient_step"))
    timeGradientStep(name, {library, LAPLACIAN, nonzeros, even});
  else if (says("dcsr_"))
    printTime(name, SparseProduct<double>(library, kind, nonzeros, even));
  else if (says("scsr_"))
    printTime(name, SparseProduct<float>(library, kind, nonzeros, even));
  else
    fail("there is no peer '%s'", name.c_str());
}

} // namespace

int main(int argc, char **argv) {
  if ((argc - 1) % argumentsPerPeer != 0)
    fail("usage: %s [PEER M N K BATCH PAD]...", argv[0]);
  cudaDeviceProp card;
  CHECK(cudaGetDeviceProperties(&card, 0));
  printf("card\t%s\n", card.name);
  cusparseHandle_t library = nullptr;
  CHECK(cusparseCreate(&library));
  for (int at = 1; at < argc; at += argumentsPerPeer) {
    std::string name = argv[at];
    long k = positive_argument(argc, argv, at + 3);
    long count = positive_argument(argc, argv, at + 1) * positive_argument(argc, argv, at + 2) * k;
    if (name.rfind("cub_", 0) == 0)
      timeCub(name, int(count));
    else
      timeCusparse(name, library, count, int(k));
    fflush(stdout);
  }
  CHECK(cusparseDestroy(library));
}
