#pragma once

#include "core/Trace.h"

#include <array>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

namespace hmpprt {

/// A device could not do what it was asked. The core decides what follows.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The machine has no such device, which is ordinary.
struct DeviceAbsent : DeviceError {
  using DeviceError::DeviceError;
};

/// A device's address. Must not outlive the device.
using Memory = std::unique_ptr<void, std::function<void(void *)>>;

enum class Contents { Zero, Undefined };

/// Blocks in x, y and z.
using Grid = std::array<long, 3>;

/// One queue of a device, with one module loaded. Operations take effect in order, come from one
/// thread at a time, and throw `DeviceError`. Sizes are positive.
class Device {
public:
  virtual ~Device() = default;

  /// `name` is for messages, and outlives the memory.
  virtual Memory allocate(std::size_t bytes, Contents contents, const char *name) = 0;

  /// Copies are complete when they return.
  virtual void upload(void *device, const void *host, std::size_t bytes) = 0;
  virtual void download(void *host, const void *device, std::size_t bytes) = 0;
  virtual void copy(void *to, const void *from, std::size_t bytes) = 0;

  /// Queues a kernel, and times it if `isTracing()`.
  virtual void launch(const hmpprt_kernel &kernel, const Grid &grid, void **arguments) = 0;

  /// Waits for the queue. Gives the times of the kernels launched since the last wait.
  virtual std::vector<Interval> wait() = 0;

  /// Whether it exists to expose mistakes: the core then delays asynchronous work until something
  /// waits, and never reuses scratch memory.
  virtual bool isHostile() const { return false; }
};

std::unique_ptr<Device> openDevice(const hmpprt_version &version);

/// Throws unless every CUDA card accepts a launch of this shape.
void checkLaunchLimits(const hmpprt_kernel &kernel, const Grid &grid);

} // namespace hmpprt
