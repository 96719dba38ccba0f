/* What entry functions ask of the runtime to call libraries, and the user's own CUDA, between their
   kernels. Only generated code includes this file. */
#ifndef HMPP_CALLS_H
#define HMPP_CALLS_H

#include "code.h"

#ifdef __cplusplus
extern "C" {
#endif

enum hmpprt_library { HMPPRT_NATIVE = 0, HMPPRT_BLAS = 1, HMPPRT_FFT = 2 };

/* Takes a sum of libraries, before the first kernel, while a fallback still loses nothing. Zero
   after a failure, and the entry then returns. */
int hmpprt_open_libraries(hmpprt_run *run, int libraries);

enum hmpprt_call_place {
  HMPPRT_NOWHERE, /* After a failure. */
  HMPPRT_ON_HOST, /* The device's memory, or a copy, is the host's, and all earlier kernels have
                     run. */
  HMPPRT_ON_CARD
};

/* For a device that has no libraries: the same place in a copy that the host can reach. The copy
   goes back before the device next works. */
void *hmpprt_on_host(hmpprt_run *run, const void *address, int is_written);

/* These stand around each call. A native function on a card starts when the queued kernels have
   ended, and later ones wait for all that it has queued. Its value goes to `result`. */
enum hmpprt_call_place hmpprt_begin_call(hmpprt_run *run, const hmpprt_kernel *site,
                                         enum hmpprt_library library);
void hmpprt_end_call(hmpprt_run *run, void *result, const void *value, long bytes);

enum hmpprt_routine { HMPPRT_GEMM, HMPPRT_GEMV, HMPPRT_AXPY, HMPPRT_DOT, HMPPRT_TRSM };

typedef struct hmpprt_blas_call {
  enum hmpprt_routine routine;
  int is_double;
  int has_factors_on_device;
  /* Both in the order of CBLAS. Factors are among the addresses, and so is a result, last. */
  const long *integers;
  const void *const *addresses;
} hmpprt_blas_call;

/* Queues it on a card. */
void hmpprt_blas(hmpprt_run *run, const hmpprt_blas_call *call);

enum hmpprt_domain { HMPPRT_COMPLEX_TO_COMPLEX, HMPPRT_REAL_TO_COMPLEX, HMPPRT_COMPLEX_TO_REAL };

typedef void hmpprt_function(void);

/* The program's own FFTW, of one precision. The arrays go by domain. */
typedef struct hmpprt_fftw {
  int is_double;
  hmpprt_function *plan[3];
  hmpprt_function *execute[3];
  hmpprt_function *destroy;
} hmpprt_fftw;

typedef struct hmpprt_transform_call {
  const hmpprt_fftw *fftw;
  enum hmpprt_domain domain;
  int extents[3]; /* The last varies fastest. */
  int sign;
  int keeps_input;
  void *input;
  void *output;
} hmpprt_transform_call;

/* Queues it on a card, or has FFTW do it. */
void hmpprt_transform(hmpprt_run *run, const hmpprt_transform_call *call);

#ifdef __cplusplus
}
#endif

#endif
