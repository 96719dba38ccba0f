#include "cuda/CudaDevice.h"

#include "core/Settings.h"
#include "cuda/Driver.h"

#include <map>
#include <mutex>
#include <unordered_map>

namespace hmpprt {
namespace {

using cuda::driver;

/// Runs `step` in our context, and gives the thread back the one that the program had set.
template <class Step> void inContext(cuda::Context context, Step step) {
  driver().cuCtxPushCurrent(context);
  try {
    step();
  } catch (const DeviceError &) {
    // The first failure is the one to report.
    driver().cuCtxPopCurrent.address(&context);
    throw;
  }
  driver().cuCtxPopCurrent(&context);
}

/// For giving things back, where a failure harms no data.
template <class Step> void cleanUp(cuda::Context context, Step step) {
  try {
    inContext(context, step);
  } catch (const DeviceError &error) {
    log({}, text("while cleaning up, ", error.what()));
  }
}

/// The context and the modules, which last as long as the process.
class Card {
public:
  /// A failure is remembered: looking for a driver at every acquire would be slow.
  cuda::Context context() {
    std::lock_guard lock(mutex);
    if (!primaryContext && !failure) {
      try {
        primaryContext = retainContext();
      } catch (const DeviceAbsent &) {
        failure = std::current_exception();
      }
    }
    if (failure)
      std::rethrow_exception(failure);
    return primaryContext;
  }

  cuda::Module module(const void *fatbin) {
    std::lock_guard lock(mutex);
    if (!modules.contains(fatbin)) {
      cuda::Module loaded = nullptr;
      driver().cuModuleLoadData(&loaded, fatbin);
      modules[fatbin] = loaded;
    }
    return modules[fatbin];
  }

private:
  static cuda::Context retainContext() {
    driver().cuInit(0);
    int count = 0;
    driver().cuDeviceGetCount(&count);
    if (count == 0)
      throw DeviceAbsent("no CUDA card");
    int ordinal = settings().card.value_or(0);
    if (ordinal >= count)
      throw DeviceError(text("HMPP_DEVICE is ", ordinal, ", but the last card is ", count - 1));
    cuda::Card card = 0;
    driver().cuDeviceGet(&card, ordinal);
    cuda::Context result = nullptr;
    driver().cuDevicePrimaryCtxRetain(&result, card);
    return result;
  }

  std::mutex mutex;
  cuda::Context primaryContext = nullptr;
  std::exception_ptr failure;
  std::map<const void *, cuda::Module> modules;
};

cuda::Pointer pointerTo(const void *address) {
  return reinterpret_cast<cuda::Pointer>(address);
}

class CudaDevice final : public Device {
public:
  explicit CudaDevice(cuda::Context context) : context(context) {}

  ~CudaDevice() override {
    cleanUp(context, [&] {
      for (cuda::Event event : events)
        driver().cuEventDestroy(event);
      if (stream)
        driver().cuStreamDestroy(stream);
    });
  }

  void open(Card &card, const void *fatbin) {
    inContext(context, [&] {
      module = card.module(fatbin);
      driver().cuStreamCreate(&stream, cuda::StreamNonBlocking);
    });
  }

  Memory allocate(std::size_t bytes, Contents contents, const char *) override {
    Memory memory(nullptr, [this](void *address) { deallocate(address); });
    inContext(context, [&] {
      cuda::Pointer pointer = 0;
      driver().cuMemAlloc(&pointer, bytes);
      memory.reset(reinterpret_cast<void *>(pointer));
      if (contents == Contents::Zero)
        driver().cuMemsetD8Async(pointer, 0, bytes, stream);
    });
    return memory;
  }

  void upload(void *device, const void *host, std::size_t bytes) override {
    complete([&] { driver().cuMemcpyHtoDAsync(pointerTo(device), host, bytes, stream); });
  }

  void download(void *host, const void *device, std::size_t bytes) override {
    complete([&] { driver().cuMemcpyDtoHAsync(host, pointerTo(device), bytes, stream); });
  }

  void copy(void *to, const void *from, std::size_t bytes) override {
    complete([&] { driver().cuMemcpyDtoDAsync(pointerTo(to), pointerTo(from), bytes, stream); });
  }

  void launch(const hmpprt_kernel &kernel, const Grid &grid, void **arguments) override {
    checkLaunchLimits(kernel, grid);
    inContext(context, [&] {
      cuda::Function function = functionOf(kernel);
      mark();
      driver().cuLaunchKernel(function, grid[0], grid[1], grid[2], kernel.block[0], kernel.block[1],
                              kernel.block[2], 0, stream, arguments, nullptr);
      mark();
    });
  }

  std::vector<Interval> wait() override {
    std::vector<Interval> times;
    inContext(context, [&] {
      driver().cuStreamSynchronize(stream);
      for (std::size_t i = 0; i < marks; i += 2) {
        Time start = firstMarkTime + between(events[0], events[i]);
        times.push_back({start, start + between(events[i], events[i + 1])});
      }
    });
    marks = 0;
    return times;
  }

private:
  template <class Step> void complete(Step step) {
    inContext(context, [&] {
      step();
      driver().cuStreamSynchronize(stream);
    });
  }

  void deallocate(void *address) {
    // After a failure, kernels that use the memory may still be queued.
    cleanUp(context, [&] { driver().cuStreamSynchronize(stream); });
    cleanUp(context, [&] { driver().cuMemFree(pointerTo(address)); });
  }

  cuda::Function functionOf(const hmpprt_kernel &kernel) {
    cuda::Function &function = functions[kernel.name];
    if (!function)
      driver().cuModuleGetFunction(&function, module, kernel.name);
    return function;
  }

  /// Puts a timestamp in the stream.
  void mark() {
    if (!isTracing())
      return;
    // In pairs, so that none is made while a kernel is being timed.
    while (events.size() <= (marks | 1)) {
      cuda::Event event = nullptr;
      driver().cuEventCreate(&event, 0);
      events.push_back(event);
    }
    if (marks == 0)
      firstMarkTime = now();
    driver().cuEventRecord(events[marks++], stream);
  }

  static Time between(cuda::Event first, cuda::Event second) {
    float milliseconds = 0;
    if (first != second)
      driver().cuEventElapsedTime(&milliseconds, first, second);
    return static_cast<Time>(milliseconds * 1e6);
  }

  cuda::Context context;
  cuda::Module module = nullptr;
  cuda::Stream stream = nullptr;
  /// By the address of the name, which is a literal.
  std::unordered_map<const char *, cuda::Function> functions;
  std::vector<cuda::Event> events;
  std::size_t marks = 0;
  Time firstMarkTime = 0;
};

} // namespace

std::unique_ptr<Device> openCudaDevice(const void *fatbin) {
  static auto *card = new Card;
  auto device = std::make_unique<CudaDevice>(card->context());
  device->open(*card, fatbin);
  return device;
}

} // namespace hmpprt
