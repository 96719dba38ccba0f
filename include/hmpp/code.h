/* What generated entry functions ask of the runtime. Only generated code includes this file. It is
   C89 and includes nothing, so that it can precede the user's feature macros. */
#ifndef HMPP_CODE_H
#define HMPP_CODE_H

#ifdef __cplusplus
extern "C" {
#endif

/* An enumeration that structs hold keeps its size under -fshort-enums. */
#define HMPPRT_WIDE __attribute__((__mode__(__SI__)))

typedef struct hmpprt_position {
  const char *file;
  int line;
} hmpprt_position;

/* One execution of a codelet on one device. After a failure every call on it does nothing. */
typedef struct hmpprt_run hmpprt_run;

/* values[i] points to the value of parameter i: a scalar, or an address on the device. */
typedef void hmpprt_entry(hmpprt_run *run, void *const *values, void *result);

enum { HMPPRT_POINTER = -1 };

typedef struct hmpprt_kernel {
  const char *name;
  hmpprt_position position;
  int block[3]; /* Threads in a block; unused on the CPU. */
  /* Its blocks meet at barriers, so it gets only as many of them as can run at once. They lie along
     x. */
  int is_cooperative;
  /* So many of its launch's arguments, before its parameters, point to an hmpprt_constant. */
  int constant_count;
  /* OpenCL: the size of each parameter, or HMPPRT_POINTER, and then a 0. */
  const int *parameter_bytes;
} hmpprt_kernel;

/* An array that is copied to the module's constant memory for one launch. */
typedef struct hmpprt_constant {
  long offset;
  long bytes;
  const void *array;
  long buffer_start; /* Only what lies between these is copied. */
  long buffer_bytes;
} hmpprt_constant;

enum HMPPRT_WIDE hmpprt_target {
  HMPPRT_CUDA,
  HMPPRT_EMULATOR,
  HMPPRT_CPU,
  HMPPRT_OPENCL,
  HMPPRT_HIP
};

/* An entry under other choices than the planner's. */
typedef struct hmpprt_alternative {
  hmpprt_entry *entry;
  const char *choices; /* As a schedule file has them. */
  int nest;            /* Of one that is to be timed: the only nest that it changes. */
  const char *card;    /* Of one that has won: where, */
  int size_class;      /* and for calls that touch from 4 to this power of bytes. */
} hmpprt_alternative;

typedef struct hmpprt_version {
  enum hmpprt_target target;
  hmpprt_entry *entry;
  /* A fatbin, a bundle of code objects, or a source. Emulator: the object that
     HMPP_EMULATOR_MODULE defines. CPU: null. */
  const void *module;
  /* On a card: the kernels that the entry may launch, then a null. They load with the module. */
  const hmpprt_kernel *const *kernels;
  /* Null unless the module is a source; else its compiler's options, with spaces between. */
  const char *options;
  const hmpprt_alternative *alternatives; /* Null, or a list that ends in a null entry. */
} hmpprt_version;

/* A union counts as one unsigned number. */
enum HMPPRT_WIDE hmpprt_kind { HMPPRT_UNSIGNED, HMPPRT_SIGNED, HMPPRT_FLOATING, HMPPRT_RECORD };

/* A value, or `count` of them in a row, within a record. */
typedef struct hmpprt_field {
  const char *name;
  enum hmpprt_kind kind;
  long first_bit;
  long bits; /* Of each. */
  long count;
  const struct hmpprt_field *members; /* Null, or a list that ends in a null name. */
} hmpprt_field;

/* What a parameter's values are, and where to look if they are wrong. Each list is null, or ends in
   a null file. */
typedef struct hmpprt_data {
  hmpprt_field element;
  const hmpprt_position *stores;
  const hmpprt_position *trusted_directives;
  int is_workspace; /* Nothing else reads what the codelet leaves in it, so it may leave nothing. */
} hmpprt_data;

/* The versions of one codelet, in the order to try them. */
typedef struct hmpprt_code {
  int version_count;
  const hmpprt_version *versions;
  const hmpprt_data *data; /* Of each parameter of the body, and then of the result. */
  int parameter_count;     /* The codelet may have more, which only its clauses read. */
  const char *name;        /* In a schedule file, */
  const char *digest;      /* where this tells whether the codelet has changed. */
  int has_singles;         /* It computes in `float` somewhere, whatever its parameters are. */
  /* Null, or an entry that needs no run and reads no array. Its result is a `double`: about how
     many nanoseconds sooner the CPU version would end than a GPU's. */
  hmpprt_entry *host_lead;
} hmpprt_code;

/* Queues a kernel; arguments[i] points to its parameter i. Nothing runs if an extent is not
   positive. */
void hmpprt_launch(hmpprt_run *run, const hmpprt_kernel *kernel, long blocks_x, long blocks_y,
                   long blocks_z, void **arguments);

/* Device memory, not cleared, that lasts until the run ends or the slot is asked for again. Null
   only after a failure, and the entry then returns. */
void *hmpprt_scratch(hmpprt_run *run, int slot, long bytes);

/* Waits for the queued kernels and reads device memory. Zero after a failure, and the entry then
   returns. */
int hmpprt_fetch(hmpprt_run *run, void *host, const void *device, long bytes);

/* Where the buffer ends, and where it starts, in bytes from the parameter's address. */
long hmpprt_buffer_bytes(hmpprt_run *run, int parameter);
long hmpprt_buffer_start(hmpprt_run *run, int parameter);

/* Stand around each threaded loop of a CPU version, for the log and the profile. */
void hmpprt_begin_threaded(hmpprt_run *run, const hmpprt_kernel *kernel, long iterations);
void hmpprt_end_threaded(hmpprt_run *run);

#ifdef __cplusplus
}
#endif

#endif
