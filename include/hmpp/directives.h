/* What host directives become. Only generated code includes this file. */
#ifndef HMPP_DIRECTIVES_H
#define HMPP_DIRECTIVES_H

#include "code.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HMPPRT_UNKNOWN_SIZE (-1L)
#define HMPPRT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HMPPRT_MAX(a, b) ((a) < (b) ? (b) : (a))

enum hmpprt_io { HMPPRT_IO_UNSET, HMPPRT_IO_IN, HMPPRT_IO_OUT, HMPPRT_IO_INOUT, HMPPRT_IO_NONE };

enum hmpprt_transfer { HMPPRT_TRANSFER_UNSET, HMPPRT_TRANSFER_ATCALL, HMPPRT_TRANSFER_MANUAL };

/* What the body may do with an array. Overwritten: it writes all of the size that `describe`
   gives, and reads nothing before writing it. */
enum hmpprt_use { HMPPRT_READ = 1, HMPPRT_WRITTEN = 2, HMPPRT_OVERWRITTEN = 4 };

typedef struct hmpprt_parameter {
  const char *name;
  int is_array;
  long element_bytes; /* Of a scalar, its size. */
  enum hmpprt_io io;
  enum hmpprt_transfer transfer;
  int uses;
  long constant_elements; /* The size if no argument affects it, else HMPPRT_UNKNOWN_SIZE. */
} hmpprt_parameter;

/* Made by the file that defines the function, once for each label. */
typedef struct hmpprt_codelet {
  hmpprt_position position;
  const char *group; /* Empty if there is none; so is the label. */
  const char *label;
  const char *function;
  int formal_count;
  int hidden_count; /* File-scope variables, after the formals. */
  const hmpprt_parameter *parameters;
  long result_bytes;
  /* Given values[i] for the formals, sets it for the hidden parameters, and sets elements[i] for
     each array whose size the directive or the declarator gives. A negative size counts as 0. */
  void (*describe)(void **values, long *elements);
  /* Calls the user's function with the formals. */
  void (*original)(void *const *values, void *result);
  const hmpprt_code *code; /* Null if it stays on the host: its transfers then do nothing. */
  int is_static;           /* No other file's callsite can mean this function. */
  /* Equal in the copies that several files make of a codelet in a header, which are one label.
     May be null. */
  const char *digest;
} hmpprt_codelet;

/* What one directive says of one argument. */
typedef struct hmpprt_argument {
  const char *name; /* "*" for all; null to select by index. */
  int index;
  int is_moved;     /* Listed bare in an advancedload or a delegatedstore. */
  int is_preloaded; /* advancedload=true */
  enum hmpprt_io io;
  enum hmpprt_transfer transfer;
  /* The host memory (of a scalar, its address), or null. An inferred address or size comes from a
     callsite's text or a variable's name, and may yield to one that an earlier clause stated. */
  const volatile void *address;
  int is_address_inferred;
  long elements;
  int is_size_inferred;
} hmpprt_argument;

typedef struct hmpprt_directive {
  hmpprt_position position;
  const char *group;
  const char *label;
  const hmpprt_codelet *codelet; /* Null if another file defines it: the label then finds it. */
  int is_asynchronous;
  int argument_count;
  const hmpprt_argument *arguments;
  const char *function; /* The function of the label's codelet directive, if one is in sight. */
} hmpprt_directive;

/* Called before main, and when a shared library is loaded. */
void hmpprt_register(const hmpprt_codelet *codelet);

/* values[i] points to the value of formal i. Zero if no file made a codelet of this label: the
   caller then calls the function itself. */
int hmpprt_callsite(const hmpprt_directive *directive, void *const *values, void *result);

void hmpprt_acquire(const hmpprt_directive *directive);
void hmpprt_allocate(const hmpprt_directive *directive);
void hmpprt_release(const hmpprt_directive *directive);
void hmpprt_advancedload(const hmpprt_directive *directive);
void hmpprt_delegatedstore(const hmpprt_directive *directive);
void hmpprt_synchronize(const hmpprt_directive *directive);

#ifdef __cplusplus
}
#endif

#endif
