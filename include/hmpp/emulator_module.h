// What the runtime knows of a `.cu` that was compiled for the emulator.
#ifndef HMPP_EMULATOR_MODULE_H
#define HMPP_EMULATOR_MODULE_H

namespace hmpprt {
class Device;
}

struct hmpprt_emulator_kernel {
  const char *name;
  /// Runs one thread; `arguments[i]` points to parameter i.
  void (*run)(void **arguments);
};

struct hmpprt_emulator_module {
  /// The only way to the emulator, so that programs with no such module do not link it.
  hmpprt::Device *(*open)(const hmpprt_emulator_module &module);
  const hmpprt_emulator_kernel *kernels;
  unsigned long kernel_count;
};

namespace hmppemu {

struct Index {
  unsigned x, y, z;
};

/// Of the running thread. One launch runs at a time in the whole process.
extern Index threadIdx, blockIdx, blockDim, gridDim;

hmpprt::Device *open(const hmpprt_emulator_module &module);

void barrier(const char *file, int line);

/// The running thread has come to the declaration of a shared array.
void declareShared(char *begin, char *end);

} // namespace hmppemu

#endif
