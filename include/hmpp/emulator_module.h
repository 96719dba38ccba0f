// What the runtime knows of a `.cu` that was compiled for the emulator.
#ifndef HMPP_EMULATOR_MODULE_H
#define HMPP_EMULATOR_MODULE_H

namespace hmppemu {
struct Request;
}

struct hmpprt_emulator_kernel {
  const char *name;
  /// Runs one thread; `arguments[i]` points to parameter i.
  void (*run)(void **arguments);
  /// Bit i is set if parameter i is a pointer.
  unsigned long long pointers;
  /// The module's constant memory, if the kernel reads it.
  void *constants;
  unsigned long constant_bytes;
};

struct hmpprt_emulator_module {
  /// The only way to the code that runs kernels, so that programs with no such module lack it.
  void (*launch)(const hmppemu::Request &request);
  const hmpprt_emulator_kernel *kernels;
  unsigned long kernel_count;
  unsigned warp_threads;
};

namespace hmppemu {

struct Index {
  unsigned x, y, z;
};

/// Of the running thread. One launch runs at a time in the whole process.
extern Index threadIdx, blockIdx, blockDim, gridDim;

void launch(const Request &request);

/// Where a thread waits.
struct Place {
  const char *file;
  int line;
};

void barrier(Place place);
void gridBarrier(Place place);

/// What a thread shows the rest of its warp.
struct Offer {
  double values[3];
};

struct Meeting {
  const Offer *offers; ///< By lane, until this thread next waits.
  unsigned lane;
  unsigned lanes; ///< Of a full warp.
};

/// Returns when the whole warp has come to this place.
Meeting meetWarp(unsigned long mask, const Offer &offer, Place place);

void startCopy(void *to, const void *from, unsigned long bytes);
void commitCopies();
void awaitCopies(int pending);

/// Stops the program unless both addresses are multiples of `bytes`.
void checkAligned(const void *to, const void *from, unsigned long bytes);

/// The running thread has come to the declaration of a shared array.
void declareShared(char *begin, char *end);

} // namespace hmppemu

#endif
