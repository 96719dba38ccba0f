/* What a program may ask of the runtime, to mix directives with its own CUDA or a CUDA-aware MPI.
   hmppc defines __HMPP and puts this file on the include path. */
#ifndef HMPP_HMPP_H
#define HMPP_HMPP_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hmpp_buffer {
  /* On the device; on the CPU and the emulator, the host can use it. Under OpenCL it is only a
     number. Null if there is no such buffer. It holds until the buffer is freed, grows or moves to
     another device. */
  void *address;
  unsigned long bytes; /* From `address` to the buffer's end. */
  /* A cudaStream_t or a hipStream_t, or null on other targets. Later directives on this buffer wait
     for what the program queues on it. */
  void *stream;
  const char *target; /* "cuda", "opencl", "hip", "emulator" or "cpu". */
  int device;
} hmpp_buffer;

/* Each of these waits for the buffer's pending work. A group or label that is absent is null. */
hmpp_buffer hmpp_argument_buffer(const char *group, const char *label, const char *argument);
hmpp_buffer hmpp_resident_buffer(const char *group, const char *variable);
/* `host` may point into the mirror; the address is then that of the same element. */
hmpp_buffer hmpp_mirror_buffer(const void *host);

/* Where the label or group runs: the name of a target, or "host" if it has no device version.
   It acquires the device. Null if there is no such label or group. */
const char *hmpp_target(const char *group, const char *label);

/* How many devices of a target `device=` can name. */
int hmpp_device_count(const char *target);

#ifdef __cplusplus
}
#endif

#endif
