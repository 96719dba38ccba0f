#include "cuda/CudaDevice.h"

#include "core/Constants.h"
#include "core/Loader.h"
#include "cuda/CudaLibraries.h"
#include "cuda/KernelClock.h"
#include "cuda/PageLocks.h"
#include "cuda/Transfer.h"

namespace hmpprt {
namespace {

using namespace cuda;

/// Lower is more urgent; the driver takes the nearest that the card has.
enum class Priority { Usual = 0, Highest = -100 };

Stream makeStream(Priority priority) {
  Stream stream = nullptr;
  driver().cuStreamCreateWithPriority(&stream, StreamNonBlocking, static_cast<int>(priority));
  return stream;
}

class CudaQueue final : public Queue {
public:
  explicit CudaQueue(Card &card) : card(card) {
    InContext inside(card.context);
    work = makeStream(Priority::Usual);
    toolkit = librariesOn(card.context, work, clock);
  }

  ~CudaQueue() override {
    quietlyIn(card.context, [&] {
      driver().cuStreamSynchronize.quietly(work);
      toolkit.reset();
      clock.destroyEvents();
      for (Stream each : {work, sections})
        if (each)
          driver().cuStreamDestroy.quietly(each);
    });
  }

  void upload(void *device, const void *host, const Layout &layout) override {
    move(Direction::Upload, const_cast<void *>(host), device, layout);
  }

  void download(void *host, const void *device, const Layout &layout) override {
    move(Direction::Download, host, device, layout);
  }

  void copy(void *to, const void *from, std::size_t bytes) override {
    InContext inside(card.context);
    driver().cuMemcpyDtoDAsync(pointerTo(to), pointerTo(from), bytes, work);
    driver().cuStreamSynchronize(work);
  }

  void zero(void *device, std::size_t bytes) override {
    InContext inside(card.context);
    driver().cuMemsetD8Async(pointerTo(device), 0, bytes, work);
  }

  Grid launch(const void *module, const hmpprt_kernel &kernel, const Grid &asked,
              void **arguments) override {
    InContext inside(card.context);
    Loaded loaded = find(module, kernel);
    Grid grid = asked;
    if (kernel.is_cooperative)
      grid[0] = std::min(grid[0], loaded.blocksAtOnce);
    checkLaunchLimits(kernel, grid);
    if (kernel.constant_count == 0) {
      start(loaded, kernel, grid, arguments);
      return grid;
    }
    // Another queue's kernel may still be reading the constants that these replace.
    ConstantMemory &constants = card.constants(module);
    std::lock_guard lock(constants.mutex);
    driver().cuStreamWaitEvent(work, constants.lastUse, 0);
    try {
      auto copy = [&](long offset, const void *from, std::size_t bytes) {
        driver().cuMemcpyDtoDAsync(constants.address + offset, pointerTo(from), bytes, work);
      };
      start(loaded, kernel, grid, loadConstants(kernel, arguments, copy));
      afterLaunch([&] { driver().cuEventRecord(constants.lastUse, work); });
    } catch (const DeviceError &) {
      driver().cuStreamSynchronize.quietly(work);
      throw;
    }
    return grid;
  }

  std::vector<Interval> wait() override {
    try {
      InContext inside(card.context);
      driver().cuStreamSynchronize(work);
      return clock.collect(work);
    } catch (const DeviceError &) {
      clock.forget();
      throw;
    }
  }

  void *stream() override { return work; }

  Libraries *libraries() override { return toolkit.get(); }

private:
  struct Loaded {
    Function function;
    long blocksAtOnce; ///< Of a cooperative kernel.
  };

  void start(const Loaded &loaded, const hmpprt_kernel &kernel, const Grid &grid,
             void **arguments) {
    auto [x, y, z] = kernel.block;
    bool isTimed = isTracing();
    if (isTimed)
      clock.start(work);
    if (kernel.is_cooperative)
      driver().cuLaunchCooperativeKernel(loaded.function, grid[0], 1, 1, x, y, z, 0, work,
                                         arguments);
    else
      driver().cuLaunchKernel(loaded.function, grid[0], grid[1], grid[2], x, y, z, 0, work,
                              arguments, nullptr);
    if (isTimed)
      afterLaunch([&] { clock.stop(work); });
  }

  Loaded find(const void *module, const hmpprt_kernel &kernel) {
    if (auto found = kernels.find({module, kernel.name}); found != kernels.end())
      return found->second;
    Function function = card.function(module, kernel.name);
    int blocksEach = 0;
    if (kernel.is_cooperative)
      driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(
          &blocksEach, function, kernel.block[0] * kernel.block[1] * kernel.block[2], 0);
    return kernels[{module, kernel.name}] = {function,
                                             long{blocksEach} * card.facts.multiprocessors};
  }

  void move(Direction direction, void *host, const void *device, const Layout &layout) {
    InContext inside(card.context);
    if (!layout.isContiguous()) {
      if (!sections)
        sections = makeStream(Priority::Highest);
      driver().cuStreamSynchronize(work);
    }
    transfer(card, layout.isContiguous() ? work : sections, direction, host, pointerTo(device),
             layout);
  }

  Card &card;
  Stream work = nullptr;
  /// Without its priority, a halo's packing would wait for the last block of another queue's
  /// kernel.
  Stream sections = nullptr;
  /// The card has the functions too, but behind a lock.
  std::map<std::pair<const void *, const char *>, Loaded> kernels;
  KernelClock clock;
  std::unique_ptr<Libraries> toolkit;
};

class CudaDevice final : public Device {
public:
  CudaDevice(int ordinal, std::string model, Context context, Card::Facts facts)
      : Device(HMPPRT_CUDA, ordinal, std::move(model)), card(context, facts) {}

  Memory allocate(std::size_t bytes, const char *name) override {
    return card.pool.allocate(bytes, name);
  }

  void trim() override { card.pool.trim(); }

  void load(const hmpprt_version &version) override { card.load(version); }

  std::unique_ptr<Queue> openQueue() override { return std::make_unique<CudaQueue>(card); }

  Pin pin(const void *host, std::size_t bytes) override {
    return lockPages(card.context, {pointerTo(host), pointerTo(host) + bytes});
  }

  std::optional<Ceilings> ceilings() const override {
    bool isKnown = true;
    auto ask = [&](CardAttribute attribute) -> std::uint64_t {
      int value = 0;
      isKnown &= driver().cuDeviceGetAttribute.quietly(&value, attribute, card.facts.handle);
      return value;
    };
    using enum CardAttribute;
    // Memory moves data on both edges of its clock, and a multiply-add is two operations.
    const std::uint64_t bytes = 2000 * ask(MemoryKilohertz) * ask(MemoryBusBits) / 8;
    const std::uint64_t lanes = 10 * ask(CapabilityMajor) + ask(CapabilityMinor) > 80 ? 128 : 64;
    const std::uint64_t singles = 2000 * ask(Kilohertz) * lanes * card.facts.multiprocessors;
    const std::uint64_t ratio = ask(SinglesPerDouble);
    if (!isKnown || bytes == 0 || singles == 0 || ratio == 0)
      return std::nullopt;
    return Ceilings{bytes, singles, singles / ratio};
  }

private:
  Card card;
};

int startDriver() {
  driver().cuInit(0);
  int count = 0;
  driver().cuDeviceGetCount(&count);
  return count;
}

} // namespace

int countCudaCards() {
  return probeOnce<startDriver>();
}

std::unique_ptr<Device> openCudaDevice(int ordinal) {
  CardHandle handle = 0;
  driver().cuDeviceGet(&handle, ordinal);
  Card::Facts facts{.handle = handle};
  driver().cuDeviceTotalMem(&facts.memoryBytes, handle);
  driver().cuDeviceGetAttribute(&facts.multiprocessors, CardAttribute::Multiprocessors, handle);
  std::array<char, 256> model = {};
  driver().cuDeviceGetName(model.data(), model.size() - 1, handle);
  Context context = nullptr;
  driver().cuDevicePrimaryCtxRetain(&context, handle);
  return std::make_unique<CudaDevice>(ordinal, model.data(), context, facts);
}

} // namespace hmpprt
