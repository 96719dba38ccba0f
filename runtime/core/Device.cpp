#include "core/Device.h"

#include "cpu/CpuDevice.h"
#include "cuda/CudaDevice.h"
#include "hmpp/emulator_module.h"

namespace hmpprt {

std::unique_ptr<Device> openDevice(const hmpprt_version &version) {
  switch (version.target) {
  case HMPPRT_CUDA:
    return openCudaDevice(version.module);
  case HMPPRT_EMULATOR: {
    const auto &module = *static_cast<const hmpprt_emulator_module *>(version.module);
    return std::unique_ptr<Device>(module.open(module));
  }
  case HMPPRT_CPU:
    break;
  }
  return openCpuDevice();
}

void checkLaunchLimits(const hmpprt_kernel &kernel, const Grid &grid) {
  constexpr long MaxThreads = 1024;
  constexpr std::array<long, 3> MaxBlock = {1024, 1024, 64};
  constexpr Grid MaxGrid = {2147483647, 65535, 65535};
  constexpr std::array Axes = {"x", "y", "z"};

  auto check = [&](long count, long limit, const char *what, const char *axis) {
    if (count < 1 || count > limit)
      throw DeviceError(text("kernel '", kernel.name, "' has ", count, what, axis,
                             "; the limit is 1 to ", limit));
  };
  long threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    check(grid[axis], MaxGrid[axis], " blocks in ", Axes[axis]);
    check(kernel.block[axis], MaxBlock[axis], " threads in ", Axes[axis]);
    threads *= kernel.block[axis];
  }
  check(threads, MaxThreads, " threads in ", "a block");
}

} // namespace hmpprt
