#include "opencl/OpenClDevice.h"

#include "core/Constants.h"
#include "core/Loader.h"
#include "opencl/Buffers.h"
#include "opencl/Programs.h"

#include <utility>

namespace hmpprt {
namespace {

using namespace opencl;

/// What every device of OpenCL 1.2 has.
constexpr Size ConstantBytes = 64 << 10;

struct Parts {
  DeviceId device;
  Context context;
  Buffers buffers;
  Programs programs;
};

class OpenClQueue final : public Queue {
public:
  explicit OpenClQueue(Parts &parts)
      : parts(parts), commands(api().clCreateCommandQueue(parts.context, parts.device,
                                                          isTracing() ? QueueProfiling : 0),
                               Releaser()) {}

  void upload(void *device, const void *host, const Layout &layout) override {
    move(api().clEnqueueWriteBuffer, api().clEnqueueWriteBufferRect, device,
         static_cast<const char *>(host), layout);
  }

  void download(void *host, const void *device, const Layout &layout) override {
    move(api().clEnqueueReadBuffer, api().clEnqueueReadBufferRect, device,
         static_cast<char *>(host), layout);
  }

  void copy(void *to, const void *from, std::size_t bytes) override {
    complete([&](const Buffers::Turn &turn) { startCopy(turn.find(to), turn.find(from), bytes); });
  }

  void zero(void *device, std::size_t bytes) override {
    const Buffers::Turn turn(parts.buffers, commands);
    const auto [buffer, offset] = turn.find(device);
    const char nothing = 0;
    api().clEnqueueFillBuffer(commands.get(), buffer, &nothing, sizeof nothing, offset, bytes, 0U,
                              nullptr, nullptr);
  }

  Grid launch(const void *module, const hmpprt_kernel &kernel, const Grid &grid,
              void **arguments) override {
    checkLaunchLimits(kernel, grid);
    Owned<Kernel> &own = kernels[{module, kernel.name}];
    if (!own)
      own = parts.programs.makeKernel(module, kernel.name);
    std::array<Size, 3> inGroup = {};
    std::array<Size, 3> inAll = {};
    for (int axis = 0; axis < 3; ++axis) {
      inGroup[axis] = kernel.block[axis];
      inAll[axis] = inGroup[axis] * grid[axis];
    }

    const Buffers::Turn turn(parts.buffers, commands);
    setArguments(own.get(), kernel, arguments, turn);
    EventId event = nullptr;
    const Time queued = isTracing() ? now() : 0;
    api().clEnqueueNDRangeKernel(commands.get(), own.get(), 3U, nullptr, inAll.data(),
                                 inGroup.data(), 0U, nullptr, isTracing() ? &event : nullptr);
    if (event)
      timed.emplace_back(event, queued);
    return grid;
  }

  std::vector<Interval> wait() override {
    const auto launches = std::exchange(timed, {});
    api().clFinish(commands.get());
    std::vector<Interval> times;
    for (const auto &launch : launches) {
      // NVIDIA's driver may finish a queue before its events have their times.
      EventId event = launch.first.get();
      api().clWaitForEvents(1U, &event);
      auto timeOf = [&](Query moment) {
        return ask<Time>(api().clGetEventProfilingInfo, event, moment);
      };
      const Time shift = launch.second - timeOf(TimeQueued);
      times.push_back({timeOf(TimeStarted) + shift, timeOf(TimeEnded) + shift});
    }
    return times;
  }

private:
  /// Waits even after a failure, since what was queued may still use the host's memory.
  template <class Enqueue> void complete(Enqueue enqueue) {
    try {
      enqueue(Buffers::Turn(parts.buffers, commands));
    } catch (const DeviceError &) {
      api().clFinish.unchecked(commands.get());
      throw;
    }
    api().clFinish(commands.get());
  }

  template <class Whole, class Rectangle, class Byte>
  void move(const Whole &whole, const Rectangle &rectangle, const void *device, Byte *host,
            const Layout &layout) {
    complete([&](const Buffers::Turn &turn) {
      const Buffers::Place place = turn.find(device);
      auto moveRun = [&](Size offset) {
        whole(commands.get(), place.buffer, 0U, place.offset + offset, layout.runBytes,
              host + offset, 0U, nullptr, nullptr);
      };
      if (layout.isContiguous())
        return moveRun(0);
      const Size rows = layout.repeats.front().count;
      const Size pitch = layout.repeats.front().stride;
      auto moveColumns = [&](Size offset, Size width) {
        const Size start = place.offset + offset;
        const std::array<Size, 3> origin = {start % pitch, start / pitch, 0};
        const std::array<Size, 3> hostOrigin = {};
        const std::array<Size, 3> region = {width, rows - 1, 1};
        rectangle(commands.get(), place.buffer, 0U, origin.data(), hostOrigin.data(), region.data(),
                  pitch, Size{0}, pitch, Size{0}, host + offset, 0U, nullptr, nullptr);
      };
      // NVIDIA's driver takes only a rectangle within whole rows, counted from the buffer's start.
      for (const Size offset : layout.sheetOffsets()) {
        const Size inRow = std::min(layout.runBytes, pitch - (place.offset + offset) % pitch);
        moveColumns(offset, inRow);
        if (inRow < layout.runBytes)
          moveColumns(offset + inRow, layout.runBytes - inRow);
        moveRun(offset + (rows - 1) * pitch);
      }
    });
  }

  void startCopy(Buffers::Place to, Buffers::Place from, Size bytes) const {
    api().clEnqueueCopyBuffer(commands.get(), from.buffer, to.buffer, from.offset, to.offset, bytes,
                              0U, nullptr, nullptr);
  }

  void setArguments(Kernel made, const hmpprt_kernel &kernel, void **arguments,
                    const Buffers::Turn &turn) {
    Count position = 0;
    auto pass = [&](const void *value, Size bytes) {
      api().clSetKernelArg(made, position++, bytes, value);
    };
    auto passBuffer = [&](Mem buffer) { pass(static_cast<void *>(&buffer), sizeof(Mem)); };
    if (kernel.constant_count > 0) {
      if (!constants)
        constants.reset(api().clCreateBuffer(parts.context, ReadWrite, ConstantBytes, nullptr));
      arguments = loadConstants(kernel, arguments, [&](long offset, const void *from, Size bytes) {
        startCopy({constants.get(), offset}, turn.find(from), bytes);
      });
      passBuffer(constants.get());
    }
    for (const int *bytes = kernel.parameter_bytes; *bytes != 0; ++bytes, ++arguments) {
      if (*bytes != HMPPRT_POINTER) {
        pass(*arguments, *bytes);
        continue;
      }
      const Buffers::Place place = turn.find(*static_cast<void **>(*arguments));
      passBuffer(place.buffer);
      pass(&place.offset, sizeof place.offset);
    }
  }

  Parts &parts;
  SharedQueue commands;
  Owned<Mem> constants;
  std::map<std::pair<const void *, const char *>, Owned<Kernel>> kernels;
  std::vector<std::pair<Owned<EventId>, Time>> timed; ///< With when each was queued.
};

class OpenClDevice final : public Device {
public:
  OpenClDevice(int ordinal, DeviceId device, Context context)
      : Device(HMPPRT_OPENCL, ordinal, ask<std::string>(api().clGetDeviceInfo, device, DeviceName)),
        parts{device,
              context,
              {context, ask<std::uint64_t>(api().clGetDeviceInfo, device, DeviceGlobalBytes)},
              {context, device}} {}

  Memory allocate(std::size_t bytes, const char *name) override {
    return parts.buffers.pool.allocate(bytes, name);
  }

  void trim() override { parts.buffers.pool.trim(); }

  void load(const hmpprt_version &version) override { parts.programs.load(version); }

  std::unique_ptr<Queue> openQueue() override { return std::make_unique<OpenClQueue>(parts); }

private:
  Parts parts;
};

/// Both functions that list things fail where there are none.
template <class Item, class Function, class... Subject>
std::vector<Item> listOf(const Function &function, Subject... subject) {
  Count count = 0;
  if (function.unchecked(subject..., 0, nullptr, &count) != Success || count == 0)
    return {};
  std::vector<Item> items(count);
  function(subject..., count, items.data(), nullptr);
  return items;
}

/// The GPUs of all platforms; with none, their other devices.
std::vector<DeviceId> findOpenClDevices() {
  std::vector<DeviceId> devices;
  for (const Flags type : {GpuDevice, AnyDevice}) {
    for (PlatformId platform : listOf<PlatformId>(api().clGetPlatformIDs))
      for (DeviceId device : listOf<DeviceId>(api().clGetDeviceIDs, platform, type))
        devices.push_back(device);
    if (!devices.empty())
      return devices;
  }
  throw DeviceAbsent("no OpenCL device");
}

} // namespace

int countOpenClDevices() {
  return static_cast<int>(probeOnce<findOpenClDevices>().size());
}

std::unique_ptr<Device> openOpenClDevice(int ordinal) {
  DeviceId device = probeOnce<findOpenClDevices>()[ordinal];
  Owned<Context> context(api().clCreateContext(nullptr, 1U, &device, nullptr, nullptr));
  auto opened = std::make_unique<OpenClDevice>(ordinal, device, context.get());
  // It lasts as long as the device, and so the process.
  std::ignore = context.release();
  return opened;
}

} // namespace hmpprt
