/* What the host code of Fortran files asks of the runtime. Only generated code includes this file.

   A callsite leaves the call as it is written, between hmpprt_arm and hmpprt_disarm. The procedure
   then finds that it is wanted, and hands over its own dummies and whatever else its body uses. */
#ifndef HMPP_FORTRAN_H
#define HMPP_FORTRAN_H

#include "directives.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HMPPRT_MAX_FORTRAN_RANK 15

/* A scalar, or an array with its fastest dimension first. */
typedef struct hmpprt_object {
  void *address; /* Null if it is absent or not allocated; its extents are then 0. */
  long element_bytes;
  int rank;
  long extents[HMPPRT_MAX_FORTRAN_RANK]; /* The last may be HMPPRT_UNKNOWN_SIZE. */
  long strides[HMPPRT_MAX_FORTRAN_RANK]; /* In bytes. */
} hmpprt_object;

/* An actual argument, of which the procedure may get only a copy. */
typedef struct hmpprt_actual {
  hmpprt_selector selector;
  int is_variable; /* Otherwise there is no object, and the value ends with the call. */
  hmpprt_object object;
} hmpprt_actual;

/* Its address if it is contiguous. Otherwise one that stands for its elements laid end to end, and
   that only the runtime can follow. */
void *hmpprt_address_of(const hmpprt_object *object);

/* Keeps a copy of the callsite for this thread's next call of its codelet. */
void hmpprt_arm(const hmpprt_directive *callsite, int actual_count, const hmpprt_actual *actuals);

int hmpprt_is_wanted(const hmpprt_codelet *codelet);

/* Runs the codelet of `own`, which also gives the values of that directive's clauses. There is an
   object for each parameter. Zero if the procedure is to run as it is written. */
int hmpprt_enter(const hmpprt_directive *own, const hmpprt_object *objects);

void hmpprt_disarm(void);

#ifdef __cplusplus
}
#endif

#endif
