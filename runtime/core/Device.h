#pragma once

#include "core/Layout.h"
#include "core/Trace.h"

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

namespace hmpprt {

class Libraries;

/// A device could not do what it was asked. The core decides what follows.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The machine has no such device, which is ordinary.
struct DeviceAbsent : DeviceError {
  using DeviceError::DeviceError;
};

/// A launch has failed, but only after its kernel was queued.
struct LateError : DeviceError {
  using DeviceError::DeviceError;
};

template <class Step> void afterLaunch(Step step) {
  try {
    step();
  } catch (const DeviceError &error) {
    throw LateError(error.what());
  }
}

/// A device's address. Dropping it returns it to the pool, so no queued work may still use it.
using Memory = std::unique_ptr<void, std::function<void(void *)>>;

/// Host memory stays page-locked while this is held.
using Pin = std::shared_ptr<void>;

/// Blocks in x, y and z.
using Grid = std::array<long, 3>;

/// The most that a card does in a second, by its clocks.
struct Ceilings {
  std::uint64_t bytes;
  std::uint64_t singleOperations;
  std::uint64_t doubleOperations;
};

/// Operations take effect in order, come from one thread at a time, and throw `DeviceError`. Those
/// of different queues overlap. Sizes are positive.
class Queue {
public:
  virtual ~Queue() = default;

  /// Copies are complete when they return. Both addresses are those of the layout's first byte.
  virtual void upload(void *device, const void *host, const Layout &layout) = 0;
  virtual void download(void *host, const void *device, const Layout &layout) = 0;
  /// Within this device.
  virtual void copy(void *to, const void *from, std::size_t bytes) = 0;

  /// These only queue their work.
  virtual void zero(void *device, std::size_t bytes) = 0;
  /// `module` is that of an `hmpprt_version`. The kernel is timed if `isTracing()`. Gives the
  /// grid that runs, which for a cooperative kernel may be smaller.
  virtual Grid launch(const void *module, const hmpprt_kernel &kernel, const Grid &grid,
                      void **arguments) = 0;

  /// Waits for the queue. Gives the times of the kernels launched since the last wait.
  virtual std::vector<Interval> wait() = 0;

  /// For the program's own work, which `wait` then covers too. Null if the target has no streams.
  virtual void *stream() { return nullptr; }

  /// If null, the program's own libraries serve.
  virtual Libraries *libraries() { return nullptr; }
};

/// One card, or the CPU. It lasts as long as the process, and any thread may use it.
class Device {
public:
  Device(hmpprt_target target, int ordinal, std::string model)
      : target(target), ordinal(ordinal), model(std::move(model)) {}
  virtual ~Device() = default;

  /// Not cleared. It comes from a pool, which is emptied before the device is found to be full.
  /// `name` is for messages, and outlives the memory.
  virtual Memory allocate(std::size_t bytes, const char *name) = 0;

  /// Returns the pool's idle memory to the system, for the program's own use.
  virtual void trim() {}

  /// Throws if the device cannot run this version. `launch` would find that out too, but only
  /// after the uploads.
  virtual void load(const hmpprt_version & /*version*/) {}

  /// Slow, so the core keeps its queues.
  virtual std::unique_ptr<Queue> openQueue() = 0;

  /// Ranges may overlap, and may share pages. Memory that cannot be locked is still copied, so this
  /// never throws.
  virtual Pin pin(const void * /*host*/, std::size_t /*bytes*/) { return nullptr; }

  /// Whether it exists to expose mistakes: the core then delays asynchronous work until something
  /// waits, and never reuses scratch memory.
  virtual bool isHostile() const { return false; }

  /// Whether the host can reach its memory, and its work is done by the time it is queued.
  bool isOnHost() const { return target == HMPPRT_CPU || target == HMPPRT_EMULATOR; }

  /// Never throws.
  virtual std::optional<Ceilings> ceilings() const { return std::nullopt; }

  const hmpprt_target target;
  const int ordinal;
  const std::string model; ///< As its maker names it.
};

/// 0 if the machine has none.
int deviceCount(hmpprt_target target);

/// With no ordinal: the one that `HMPP_DEVICE` names, else the MPI local rank modulo the count,
/// else 0. Every ordinal means the one CPU. Cheap once the device is open. Throws `DeviceError`.
Device &findDevice(hmpprt_target target, std::optional<long> ordinal);

/// Throws unless every CUDA card accepts a launch of this shape.
void checkLaunchLimits(const hmpprt_kernel &kernel, const Grid &grid);

} // namespace hmpprt
