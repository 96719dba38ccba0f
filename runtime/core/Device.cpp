#include "core/Device.h"

#include "core/Settings.h"
#include "cpu/CpuDevice.h"
#include "cuda/CudaDevice.h"
#include "emulator/EmulatorDevice.h"
#include "hip/HipDevice.h"
#include "opencl/OpenClDevice.h"

#include <map>
#include <mutex>

namespace hmpprt {
namespace {

/// Throws `DeviceError` rather than give 0.
int countOrThrow(hmpprt_target target) {
  if (target == HMPPRT_OPENCL)
    return countOpenClDevices();
  if (target == HMPPRT_HIP)
    return countHipCards();
  int count = target == HMPPRT_CUDA ? countCudaCards() : settings().emulatorDevices;
  if (count == 0)
    throw DeviceAbsent(target == HMPPRT_CUDA ? "no CUDA card" : "HMPP_EMULATOR_DEVICES is 0");
  return count;
}

int chooseOrdinal(hmpprt_target target, std::optional<long> asked) {
  int count = countOrThrow(target);
  long ordinal = asked.value_or(settings().card.value_or(settings().localRank.value_or(0) % count));
  if (ordinal < 0)
    throw DeviceError(text("the device is ", ordinal, ", but the first card is 0"));
  if (ordinal >= count)
    throw DeviceError(text(asked ? "the device" : "HMPP_DEVICE", " is ", ordinal,
                           ", but the last card is ", count - 1));
  return static_cast<int>(ordinal);
}

/// Each has a lock of its own, so that a card which is starting holds up no other.
struct Slot {
  std::mutex mutex;
  std::unique_ptr<Device> device;
};

Slot &slotOf(hmpprt_target target, int ordinal) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  static auto *slots = new std::map<std::pair<hmpprt_target, int>, Slot>;
  return (*slots)[{target, ordinal}];
}

std::unique_ptr<Device> open(hmpprt_target target, int ordinal) {
  switch (target) {
  case HMPPRT_CUDA:
    return openCudaDevice(ordinal);
  case HMPPRT_EMULATOR:
    return openEmulatorDevice(ordinal);
  case HMPPRT_OPENCL:
    return openOpenClDevice(ordinal);
  case HMPPRT_HIP:
    return openHipDevice(ordinal);
  case HMPPRT_CPU:
    break;
  }
  return openCpuDevice();
}

} // namespace

int deviceCount(hmpprt_target target) {
  try {
    return target == HMPPRT_CPU ? 1 : countOrThrow(target);
  } catch (const DeviceError &) {
    return 0;
  }
}

Device &findDevice(hmpprt_target target, std::optional<long> ordinal) {
  int chosen = target == HMPPRT_CPU ? 0 : chooseOrdinal(target, ordinal);
  Slot &slot = slotOf(target, chosen);
  std::lock_guard lock(slot.mutex);
  if (!slot.device)
    slot.device = open(target, chosen);
  return *slot.device;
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
  if (kernel.is_cooperative)
    check(grid[1] * grid[2], 1, " blocks in ", "y and z, but is cooperative");
}

} // namespace hmpprt
