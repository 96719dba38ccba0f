/* cuBLAS and cuFFT for the mock driver, over Fortran's BLAS and FFTW. They take what NVIDIA's
   manuals allow and no more, and spoil what those say may be spoiled. */
#include "../../runtime/Inputs/mock_cuda.h"

#include <assert.h>
#include <fftw3.h>
#include <stdint.h>
#include <string.h>

/* Only the precision that the program uses is there. */
#define ABSENT(name)                                                                               \
  int name(void) { return 1; }
ABSENT(cublasSgemm_v2)
ABSENT(cublasSgemv_v2)
ABSENT(cublasSaxpy_v2)
ABSENT(cublasSdot_v2)
ABSENT(cublasStrsm_v2)
ABSENT(cufftExecC2C)
ABSENT(cufftExecR2C)
ABSENT(cufftExecC2R)

int cuStreamSynchronize(void *stream);
void dgemm_(), dgemv_(), daxpy_(), dtrsm_();
double ddot_();

static void *stream;
static int has_scalars_on_card;

static void *on_card(const void *address) {
  assert(mock_context_depth() > 0 && (uintptr_t)address & MOCK_TAG);
  cuStreamSynchronize(stream);
  return MOCK_UNTAG(address);
}

/* An empty operand may have no buffer. */
static void *matrix(const void *address, int is_empty) { return is_empty ? NULL : on_card(address); }
static double *scalar(double *address) { return has_scalars_on_card ? on_card(address) : address; }

int cublasCreate_v2(void **handle) { return 0; }
int cublasDestroy_v2(void *handle) { return 0; }
int cublasSetMathMode(void *handle, int mode) { return 0; }

int cublasSetStream_v2(void *handle, void *given) {
  stream = given;
  return 0;
}

int cublasSetPointerMode_v2(void *handle, int mode) {
  has_scalars_on_card = mode;
  return 0;
}

int cublasDgemm_v2(void *handle, int ta, int tb, int m, int n, int k, double *alpha, double *a,
                   int lda, double *b, int ldb, double *beta, double *c, int ldc) {
  dgemm_(&"NT"[ta], &"NT"[tb], &m, &n, &k, scalar(alpha), matrix(a, !k), &lda, matrix(b, !k), &ldb,
         scalar(beta), on_card(c), &ldc);
  return 0;
}

int cublasDgemv_v2(void *handle, int ta, int m, int n, double *alpha, double *a, int lda, double *x,
                   int incx, double *beta, double *y, int incy) {
  dgemv_(&"NT"[ta], &m, &n, scalar(alpha), on_card(a), &lda, on_card(x), &incx, scalar(beta),
         on_card(y), &incy);
  return 0;
}

int cublasDaxpy_v2(void *handle, int n, double *alpha, double *x, int incx, double *y, int incy) {
  daxpy_(&n, scalar(alpha), on_card(x), &incx, on_card(y), &incy);
  return 0;
}

int cublasDdot_v2(void *handle, int n, double *x, int incx, double *y, int incy, double *result) {
  *scalar(result) = ddot_(&n, on_card(x), &incx, on_card(y), &incy);
  return 0;
}

int cublasDtrsm_v2(void *handle, int side, int fill, int ta, int diagonal, int m, int n,
                   double *alpha, double *a, int lda, double *b, int ldb) {
  dtrsm_(&"LR"[side], &"LU"[fill], &"NT"[ta], &"NU"[diagonal], &m, &n, scalar(alpha), on_card(a),
         &lda, on_card(b), &ldb);
  return 0;
}

enum { Z2Z = 0x69, D2Z = 0x6a, Z2D = 0x6c };

struct layout {
  int is_given, extents[3], stride, distance;
};

static struct plan {
  int type, rank, extents[3], count;
  struct layout in, out;
  void *stream, *work;
} plans[1000];

int cufftSetAutoAllocation(int handle, int is_on) { return is_on; }

int cufftCreate(int *handle) {
  static int created;
  *handle = created++;
  return 0;
}

int cufftDestroy(int handle) {
  plans[handle].type = 0;
  return 0;
}

int cufftSetStream(int handle, void *given) {
  plans[handle].stream = given;
  return 0;
}

int cufftSetWorkArea(int handle, void *work) {
  plans[handle].work = work;
  return 0;
}

static struct layout layout_of(int rank, long *extents, long stride, long distance) {
  struct layout layout = {extents != NULL, {0}, extents ? stride : 1, distance};
  for (int axis = 0; extents && axis < rank; axis++)
    layout.extents[axis] = extents[axis];
  return layout;
}

enum { WORK_BYTES = 300 };

int cufftMakePlanMany64(int handle, int rank, long *extents, long *in, long in_stride,
                        long in_distance, long *out, long out_stride, long out_distance, int type,
                        long count, size_t *work_bytes) {
  assert(!in == !out && (in || count == 1));
  plans[handle] = (struct plan){type, rank, {0}, count, layout_of(rank, in, in_stride, in_distance),
                                layout_of(rank, out, out_stride, out_distance)};
  for (int axis = 0; axis < rank; axis++)
    plans[handle].extents[axis] = extents[axis];
  *work_bytes = WORK_BYTES;
  return 0;
}

static struct plan *begin(int handle, int type, void **in, void **out) {
  struct plan *plan = &plans[handle];
  assert(plan->type == type && ((uintptr_t)*in | (uintptr_t)*out) % sizeof(fftw_complex) == 0);
  stream = plan->stream;
  memset(on_card(plan->work), 0xff, WORK_BYTES);
  *in = on_card(*in);
  *out = on_card(*out);
  return plan;
}

static int once(fftw_plan plan) {
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  return 0;
}

#define SIDE(data, layout)                                                                         \
  data, layout.is_given ? layout.extents : NULL, layout.stride, layout.distance
#define SHAPE plan->rank, plan->extents, plan->count, SIDE(in, plan->in), SIDE(out, plan->out)

int cufftExecZ2Z(int handle, void *in, void *out, int sign) {
  struct plan *plan = begin(handle, Z2Z, &in, &out);
  return once(fftw_plan_many_dft(SHAPE, sign, FFTW_ESTIMATE));
}

int cufftExecD2Z(int handle, void *in, void *out) {
  struct plan *plan = begin(handle, D2Z, &in, &out);
  return once(fftw_plan_many_dft_r2c(SHAPE, FFTW_ESTIMATE));
}

int cufftExecZ2D(int handle, void *in, void *out) {
  struct plan *plan = begin(handle, Z2D, &in, &out);
  fftw_complex(*rows)[plan->in.distance] = in;
  int columns = plan->extents[0];
  assert(plan->rank == 1);
  for (int row = 0; row < plan->count; row++)
    assert(rows[row][0][1] == 0 && (columns % 2 || rows[row][columns / 2][1] == 0));
  once(fftw_plan_many_dft_c2r(SHAPE, FFTW_ESTIMATE));
  if (in != out)
    memset(in, 0xff, plan->count * sizeof *rows);
  return 0;
}
