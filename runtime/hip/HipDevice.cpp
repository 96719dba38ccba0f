#include "hip/HipDevice.h"

#include "core/Constants.h"
#include "core/Loader.h"
#include "core/Pool.h"
#include "hip/Api.h"

#include <climits>
#include <map>
#include <utility>

namespace hmpprt {
namespace {

using namespace hip;

class HipDevice final : public Device, private Pool::Source {
public:
  HipDevice(int ordinal, std::string model, Size memoryBytes)
      : Device(HMPPRT_HIP, ordinal, std::move(model)), pool(*this, memoryBytes) {}

  Memory allocate(Size bytes, const char *name) override { return pool.allocate(bytes, name); }

  void trim() override { pool.trim(); }

  void load(const hmpprt_version &version) override {
    const std::lock_guard lock(moduleMutex);
    if (modules.contains(version.module))
      return;
    const OnCard card(ordinal);
    Module module = nullptr;
    api().hipModuleLoadData(&module, version.module);
    modules[version.module] = module;
  }

  Module moduleOf(const void *image) {
    const std::lock_guard lock(moduleMutex);
    return modules.at(image);
  }

  std::unique_ptr<Queue> openQueue() override;

  /// Held from the copies into a module's constant memory until their kernel is done.
  std::mutex constantMutex;

private:
  void *obtain(Size bytes) override {
    const OnCard card(ordinal);
    void *address = nullptr;
    // A kernel may read the whole of a vector that starts in the block, and a pointer just past it
    // must lie in no other.
    const Status status = api().hipMalloc.unchecked(&address, bytes / 16 * 16 + 16);
    if (status == ErrorOutOfMemory)
      return nullptr;
    check(status, "hipMalloc");
    return address;
  }

  void giveBack(void *address) override { api().hipFree.unchecked(address); }

  Pool pool;
  std::mutex moduleMutex;
  std::map<const void *, Module> modules;
};

class HipQueue final : public Queue {
public:
  explicit HipQueue(HipDevice &device) : device(device), calls(api()) {
    const OnCard card(device.ordinal);
    calls.hipStreamCreateWithFlags(&work, StreamNonBlocking);
  }

  ~HipQueue() override {
    calls.hipStreamSynchronize.unchecked(work);
    calls.hipStreamDestroy.unchecked(work);
  }

  void upload(void *to, const void *host, const Layout &layout) override {
    move(to, host, layout, Copy::ToDevice);
  }

  void download(void *host, const void *from, const Layout &layout) override {
    move(host, from, layout, Copy::ToHost);
  }

  void copy(void *to, const void *from, Size bytes) override {
    move(to, from, {bytes, {}}, Copy::WithinDevice);
  }

  void zero(void *address, Size bytes) override {
    const OnCard card(device.ordinal);
    calls.hipMemsetAsync(address, 0, bytes, work);
  }

  Grid launch(const void *image, const hmpprt_kernel &kernel, const Grid &grid,
              void **arguments) override {
    checkLaunchLimits(kernel, grid);
    if (grid[0] * kernel.block[0] > UINT_MAX)
      throw DeviceError(text("kernel '", kernel.name, "' has ", grid[0] * kernel.block[0],
                             " threads along x; the limit is ", UINT_MAX));
    const OnCard card(device.ordinal);
    if (kernel.constant_count == 0) {
      start(image, kernel, grid, arguments);
      return grid;
    }
    void *constants = nullptr;
    Size bytes = 0;
    calls.hipModuleGetGlobal(&constants, &bytes, device.moduleOf(image), "hmpp_constants");
    auto copyConstant = [&](long offset, const void *from, Size count) {
      calls.hipMemcpyAsync(static_cast<char *>(constants) + offset, from, count, Copy::WithinDevice,
                           work);
    };
    const std::lock_guard lock(device.constantMutex);
    drainOnFailure(
        [&] { start(image, kernel, grid, loadConstants(kernel, arguments, copyConstant)); });
    afterLaunch([&] { calls.hipStreamSynchronize(work); });
    return grid;
  }

  std::vector<Interval> wait() override {
    const OnCard card(device.ordinal);
    const std::vector<Mark> ended = std::exchange(marks, {});
    const Mark last = ended.empty() ? nullptr : mark();
    calls.hipStreamSynchronize(work);
    const Time end = now();
    auto timeOf = [&](const Mark &earlier) {
      float milliseconds = 0;
      calls.hipEventElapsedTime(&milliseconds, earlier.get(), last.get());
      return end - static_cast<Time>(milliseconds * 1e6);
    };
    std::vector<Interval> times;
    for (Size first = 0; first + 1 < ended.size(); first += 2)
      times.push_back({timeOf(ended[first]), timeOf(ended[first + 1])});
    return times;
  }

  void *stream() override { return work; }

private:
  using Mark = std::shared_ptr<ihipEvent_t>;

  Mark mark() const {
    EventId event = nullptr;
    calls.hipEventCreate(&event);
    Mark owned(event, calls.hipEventDestroy.unchecked);
    calls.hipEventRecord(event, work);
    return owned;
  }

  void start(const void *image, const hmpprt_kernel &kernel, const Grid &grid, void **arguments) {
    Function &function = functions[{image, kernel.name}];
    if (!function)
      calls.hipModuleGetFunction(&function, device.moduleOf(image), kernel.name);
    const Mark before = isTracing() ? mark() : nullptr;
    const auto [x, y, z] = kernel.block;
    calls.hipModuleLaunchKernel(function, grid[0], grid[1], grid[2], x, y, z, 0, work, arguments,
                                nullptr);
    if (before)
      afterLaunch([&] { marks.insert(marks.end(), {before, mark()}); });
  }

  /// What was queued before a failure may still use the memory.
  template <class Enqueue> void drainOnFailure(Enqueue enqueue) {
    try {
      enqueue();
    } catch (const DeviceError &) {
      calls.hipStreamSynchronize.unchecked(work);
      throw;
    }
  }

  void move(void *to, const void *from, const Layout &layout, Copy kind) {
    const OnCard card(device.ordinal);
    drainOnFailure([&] {
      if (layout.isContiguous())
        return calls.hipMemcpyAsync(to, from, layout.runBytes, kind, work);
      const auto [rows, pitch] = layout.repeats.front();
      for (const Size offset : layout.sheetOffsets())
        calls.hipMemcpy2DAsync(static_cast<char *>(to) + offset, pitch,
                               static_cast<const char *>(from) + offset, pitch, layout.runBytes,
                               rows, kind, work);
    });
    calls.hipStreamSynchronize(work);
  }

  HipDevice &device;
  const Api &calls;
  Stream work = nullptr;
  std::map<std::pair<const void *, const char *>, Function> functions;
  std::vector<Mark> marks; ///< Before and after each kernel that is timed.
};

std::unique_ptr<Queue> HipDevice::openQueue() {
  return std::make_unique<HipQueue>(*this);
}

/// With no card, each version of HIP gives another error.
int findHipCards() {
  int count = 0;
  if (api().hipGetDeviceCount.unchecked(&count) != Success || count == 0)
    throw DeviceAbsent("no HIP card");
  return count;
}

} // namespace

int countHipCards() {
  return probeOnce<findHipCards>();
}

std::unique_ptr<Device> openHipDevice(int ordinal) {
  const OnCard card(ordinal);
  Size freeBytes = 0;
  Size memoryBytes = 0;
  api().hipMemGetInfo(&freeBytes, &memoryBytes);
  std::array<char, 256> model = {};
  api().hipDeviceGetName(model.data(), model.size() - 1, ordinal);
  return std::make_unique<HipDevice>(ordinal, model.data(), memoryBytes);
}

} // namespace hmpprt
