#include "emulator/EmulatorDevice.h"

#include "core/Constants.h"
#include "core/Lasting.h"
#include "core/Settings.h"
#include "emulator/GuardedMemory.h"
#include "emulator/Request.h"

#include <bit>
#include <cstring>
#include <list>
#include <mutex>
#include <span>
#include <utility>

namespace hmpprt {
namespace {

using hmppemu::GuardedMemory;

/// The memory of all emulated devices, so that one can be caught using another's.
class Buffers {
public:
  Memory allocate(int device, std::size_t bytes, const char *name) {
    std::lock_guard lock(mutex);
    if (!hasRoom(device, bytes))
      throw DeviceError(text("out of memory for the ", bytes, " bytes of '", name, "'"));
    bool isSeedOdd = settings().emulatorSeed % 2;
    auto tightEnd = isSeedOdd ? GuardedMemory::TightEnd::Low : GuardedMemory::TightEnd::High;
    auto buffer = buffers.emplace(buffers.end(), bytes, tightEnd, device, name);
    std::memset(buffer->data(), hmppemu::Poison, bytes);
    return {buffer->data(), [this, buffer](void *) {
              std::lock_guard erasing(mutex);
              buffers.erase(buffer);
            }};
  }

  bool holds(int device, const void *address, std::size_t bytes) {
    std::lock_guard lock(mutex);
    const Buffer *buffer = near(address);
    return buffer && buffer->device == device && buffer->holds(address, bytes);
  }

  bool isOfAnotherDevice(int device, const void *address) {
    std::lock_guard lock(mutex);
    const Buffer *buffer = near(address);
    return buffer && buffer->device != device && buffer->holds(address, 1);
  }

  const void *findStrayWrite(int device) {
    std::lock_guard lock(mutex);
    for (const Buffer &buffer : buffers)
      if (const void *address = buffer.device == device ? buffer.findStrayWrite() : nullptr)
        return address;
    return nullptr;
  }

  std::string locate(int device, const void *address) {
    std::lock_guard lock(mutex);
    const Buffer *buffer = near(address);
    if (!buffer)
      return "far from every buffer";
    return text("at byte ", static_cast<const unsigned char *>(address) - buffer->data(), " of '",
                buffer->name, "', which has ", buffer->size(), " bytes",
                buffer->device == device ? "" : text(" on device ", buffer->device));
  }

private:
  struct Buffer : GuardedMemory {
    Buffer(std::size_t bytes, TightEnd tightEnd, int device, const char *name)
        : GuardedMemory(bytes, tightEnd), device(device), name(name) {}

    int device;
    const char *name;
  };

  bool hasRoom(int device, std::size_t bytes) const {
    std::size_t room = settings().emulatorBytes.value_or(PTRDIFF_MAX);
    for (const Buffer &buffer : buffers)
      room -= buffer.device == device ? buffer.size() : 0;
    return bytes <= room;
  }

  const Buffer *near(const void *address) const {
    for (const Buffer &buffer : buffers)
      if (buffer.isNear(address))
        return &buffer;
    return nullptr;
  }

  std::mutex mutex;
  std::list<Buffer> buffers;
};

Buffers &buffers() {
  return lasting<Buffers>();
}

/// Thread coordinates and shared arrays are plain globals.
std::mutex launchMutex;

const hmpprt_emulator_kernel &find(const hmpprt_emulator_module &module,
                                   const hmpprt_kernel &kernel) {
  for (const auto &candidate : std::span(module.kernels, module.kernel_count))
    if (std::strcmp(candidate.name, kernel.name) == 0)
      return candidate;
  stop(kernel.position, text("the emulator's module has no kernel '", kernel.name, "'"));
}

class EmulatorQueue final : public Queue {
public:
  explicit EmulatorQueue(int ordinal) : ordinal(ordinal) {}

  void upload(void *device, const void *host, const Layout &layout) override {
    checkRange(device, layout.spannedBytes());
    copyRuns(device, host, layout);
  }

  void download(void *host, const void *device, const Layout &layout) override {
    checkRange(device, layout.spannedBytes());
    copyRuns(host, device, layout);
  }

  void copy(void *to, const void *from, std::size_t bytes) override {
    checkRange(to, bytes);
    checkRange(from, bytes);
    std::memcpy(to, from, bytes);
  }

  void zero(void *device, std::size_t bytes) override {
    checkRange(device, bytes);
    std::memset(device, 0, bytes);
  }

  Grid launch(const void *module, const hmpprt_kernel &kernel, const Grid &asked,
              void **arguments) override {
    Grid grid = {kernel.is_cooperative ? 1 : asked[0], asked[1], asked[2]};
    try {
      checkLaunchLimits(kernel, grid);
    } catch (const DeviceError &error) {
      stop(kernel.position, error.what());
    }
    const auto &kernels = *static_cast<const hmpprt_emulator_module *>(module);
    const hmpprt_emulator_kernel &code = find(kernels, kernel);

    auto locate = [this](const void *address) { return buffers().locate(ordinal, address); };
    std::lock_guard lock(launchMutex);
    if (code.constants)
      std::memset(code.constants, hmppemu::Poison, code.constant_bytes);
    arguments =
        loadConstants(kernel, arguments, [&](long offset, const void *from, std::size_t bytes) {
          checkRange(from, bytes);
          std::memcpy(static_cast<char *>(code.constants) + offset, from, bytes);
        });
    checkPointers(kernel, code.pointers, arguments);
    Time start = now();
    kernels.launch({kernel, grid, kernels.warp_threads, code.run, arguments, random, locate, stop});
    if (const void *address = buffers().findStrayWrite(ordinal))
      stop(kernel.position,
           text("kernel '", kernel.name, "': write out of bounds ", locate(address)));
    if (isTracing())
      times.push_back({start, now()});
    return grid;
  }

  std::vector<Interval> wait() override { return std::exchange(times, {}); }

private:
  void checkRange(const void *address, std::size_t bytes) const {
    if (!buffers().holds(ordinal, address, bytes))
      stop({}, text("emulated device ", ordinal, " does not own the ", bytes, " bytes ",
                    buffers().locate(ordinal, address)));
  }

  void checkPointers(const hmpprt_kernel &kernel, unsigned long long pointers,
                     void **arguments) const {
    for (; pointers != 0; pointers &= pointers - 1) {
      const void *address = *static_cast<void **>(arguments[std::countr_zero(pointers)]);
      if (buffers().isOfAnotherDevice(ordinal, address))
        stop(kernel.position,
             text("kernel '", kernel.name, "' runs on device ", ordinal,
                  ", but an argument points ", buffers().locate(ordinal, address)));
    }
  }

  const int ordinal;
  std::vector<Interval> times;
  std::minstd_rand random{settings().emulatorSeed + 1};
};

/// It has no pool: a buffer ends at its guard, and one that was freed is gone.
class EmulatorDevice final : public Device {
public:
  explicit EmulatorDevice(int ordinal) : Device(HMPPRT_EMULATOR, ordinal, "emulator") {}

  Memory allocate(std::size_t bytes, const char *name) override {
    return buffers().allocate(ordinal, bytes, name);
  }

  std::unique_ptr<Queue> openQueue() override { return std::make_unique<EmulatorQueue>(ordinal); }

  bool isHostile() const override { return true; }
};

} // namespace

std::unique_ptr<Device> openEmulatorDevice(int ordinal) {
  return std::make_unique<EmulatorDevice>(ordinal);
}

} // namespace hmpprt
