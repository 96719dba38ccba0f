/* mock_cuda.c is a libcuda.so.1 that aborts on misuse and fails on request. Copies and fills of
   page-locked or device memory happen only when something waits for them.

     MOCK_CARDS=n         the number of cards; 1 by default
     MOCK_MEMORY=bytes    each card's memory; 1 GiB by default
     MOCK_BUSY=n          card n is another process's
     MOCK_FAIL=function   it always fails
     MOCK_FAIL_AT=n       call n fails; with MOCK_STICKY=1, so does every later one
     MOCK_FAIL_CARD=n     only calls in the context of card n fail
     MOCK_KERNEL_US=n     a kernel takes this long; otherwise events say 1.5 ms, and nothing waits
     MOCK_REPORT=1        print the counts at exit, on one line, in this order

     card          the last card that was opened
     modules, lookups, launches
     allocations   of device memory; `live` of them are not freed
     streams, events, stages     those that exist; a stage is a cuMemHostAlloc
     locked        bytes that are registered
     copies        calls that copy between host and card; `pitched` of them are 2-D or 3-D
     packs         launches of the packing kernel, which `launches` leaves out
     direct        bytes copied straight from or to registered memory
     pageable      bytes copied from or to memory that is not locked
     calls */
#ifndef MOCK_CUDA_H
#define MOCK_CUDA_H

/* What the mock takes for a fatbin: one kernel, as a host function that runs one thread. A
   real fatbin loads too, and its kernels do nothing. */
typedef struct mock_module {
  const char *kernel;
  void (*run)(long thread, void **arguments);
} mock_module;

/* The mock's addresses have this bit set, so that the host cannot follow them. */
#define MOCK_TAG (1ULL << 62)
#define MOCK_UNTAG(address) ((void *)((unsigned long long)(address) ^ MOCK_TAG))

#ifdef __cplusplus
extern "C" {
#endif

/* One of the counts, for a program that is linked with the mock. */
long mock_count(const char *name);

extern char mock_constants[64];

/* How many contexts this thread has pushed. */
int mock_context_depth(void);

#ifdef __cplusplus
}
#endif

#endif
