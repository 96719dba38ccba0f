#include "core/Settings.h"
#include "emulator/FaultHandler.h"
#include "emulator/GuardedMemory.h"
#include "emulator/Launch.h"

#include <csignal>
#include <cstring>
#include <list>
#include <mutex>
#include <span>
#include <utility>

using namespace hmpprt;

namespace hmppemu {
namespace {

/// Thread coordinates and shared arrays are plain globals.
std::mutex launchMutex;

/// A kernel's mistakes stop the program: a fallback would hide them.
class EmulatorDevice final : public Device {
public:
  explicit EmulatorDevice(const hmpprt_emulator_module &module) : module(module) {}

  Memory allocate(std::size_t bytes, Contents contents, const char *name) override {
    bool isSeedOdd = settings().emulatorSeed % 2;
    auto tightEnd = isSeedOdd ? GuardedMemory::TightEnd::Low : GuardedMemory::TightEnd::High;
    auto buffer = buffers.emplace(buffers.end(), bytes, tightEnd, name);
    if (contents == Contents::Undefined)
      std::memset(buffer->data(), Poison, bytes);
    return {buffer->data(), [this, buffer](void *) { buffers.erase(buffer); }};
  }

  void upload(void *device, const void *host, std::size_t bytes) override {
    std::memcpy(device, host, bytes);
  }

  void download(void *host, const void *device, std::size_t bytes) override {
    std::memcpy(host, device, bytes);
  }

  void copy(void *to, const void *from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const hmpprt_kernel &kernel, const Grid &grid, void **arguments) override {
    try {
      checkLaunchLimits(kernel, grid);
    } catch (const DeviceError &error) {
      stop(kernel.position, error.what());
    }
    std::lock_guard lock(launchMutex);
    Time start = now();
    Launch launch(kernel, find(kernel).run, arguments, random);
    FaultHandler handler([&](int signal, const void *address) {
      launch.fail(signal == SIGFPE ? "integer division by zero, or its overflow"
                                   : text("access out of bounds ", locate(address)));
    });
    launch.run(grid);
    for (const Buffer &buffer : buffers)
      if (const void *address = buffer.findStrayWrite())
        stop(kernel.position,
             text("kernel '", kernel.name, "': write out of bounds ", locate(address)));
    if (isTracing())
      times.push_back({start, now()});
  }

  std::vector<Interval> wait() override { return std::exchange(times, {}); }

  bool isHostile() const override { return true; }

private:
  struct Buffer : GuardedMemory {
    Buffer(std::size_t bytes, TightEnd tightEnd, const char *name)
        : GuardedMemory(bytes, tightEnd), name(name) {}

    const char *name;
  };

  const hmpprt_emulator_kernel &find(const hmpprt_kernel &kernel) const {
    for (const auto &candidate : std::span(module.kernels, module.kernel_count))
      if (std::strcmp(candidate.name, kernel.name) == 0)
        return candidate;
    stop(kernel.position, text("the emulator's module has no kernel '", kernel.name, "'"));
  }

  std::string locate(const void *address) const {
    for (const Buffer &buffer : buffers)
      if (buffer.isNear(address))
        return text("at byte ", static_cast<const unsigned char *>(address) - buffer.data(),
                    " of '", buffer.name, "', which has ", buffer.size(), " bytes");
    return "far from every buffer";
  }

  const hmpprt_emulator_module &module;
  std::list<Buffer> buffers;
  std::vector<Interval> times;
  std::minstd_rand random{settings().emulatorSeed + 1};
};

} // namespace

Device *open(const hmpprt_emulator_module &module) {
  return new EmulatorDevice(module);
}

} // namespace hmppemu
