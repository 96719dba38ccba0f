#include "core/Run.h"

#include "cpu/CpuDevice.h"

#include <algorithm>

using namespace hmpprt;

namespace {

/// Bounds the timers that a long run holds, at the price of one wait for so many launches.
constexpr std::size_t MaxUntimedLaunches = 1024;

} // namespace

template <class Step> bool hmpprt_run::attempt(Step step) {
  if (failure)
    return false;
  try {
    step();
  } catch (const DeviceError &) {
    failure = std::current_exception();
  }
  return !failure;
}

void hmpprt_run::execute(const hmpprt_codelet &codelet, void *const *values, void *result) {
  Time start = now();
  version.entry(this, values, result);
  if (failure)
    std::rethrow_exception(failure);
  wait();
  if (version.target == HMPPRT_CPU && !hasThreadedLoop)
    record({Activity::Kernel, codelet.function, HMPPRT_CPU, codelet.position, {start, now()}, 1});
}

void hmpprt_run::wait() {
  std::vector<Interval> times = device.wait();
  for (std::size_t i = 0; i < untimedLaunches.size(); ++i) {
    untimedLaunches[i].time = times[i];
    record(untimedLaunches[i]);
  }
  untimedLaunches.clear();
}

Event hmpprt_run::eventFor(const hmpprt_kernel &kernel, std::uint64_t threads) const {
  return {Activity::Kernel, kernel.name, version.target, kernel.position, {}, threads};
}

void hmpprt_run::launch(const hmpprt_kernel &kernel, const Grid &grid, void **arguments) {
  if (std::ranges::min(grid) <= 0)
    return;
  attempt([&] {
    device.launch(kernel, grid, arguments);
    if (!isTracing())
      return;
    std::uint64_t threads = 1;
    for (int axis = 0; axis < 3; ++axis)
      threads *= grid[axis] * kernel.block[axis];
    untimedLaunches.push_back(eventFor(kernel, threads));
    if (untimedLaunches.size() == MaxUntimedLaunches)
      wait();
  });
}

void *hmpprt_run::scratch(std::size_t slot, std::size_t bytes) {
  if (slot >= scratchSlots.size())
    scratchSlots.resize(slot + 1);
  Allocation &held = scratchSlots[slot];
  bool isReady = attempt([&] {
    if (held.bytes >= bytes && !device.isHostile())
      return;
    // Queued kernels may still use the old memory.
    if (held.memory)
      wait();
    held = {};
    held = {device.allocate(bytes, Contents::Undefined, "scratch memory"), bytes};
  });
  return isReady ? held.memory.get() : nullptr;
}

bool hmpprt_run::fetch(void *host, const void *source, std::size_t bytes) {
  return attempt([&] {
    if (bytes > 0)
      device.download(host, source, bytes);
  });
}

void hmpprt_run::beginThreaded(const hmpprt_kernel &kernel, long iterations) {
  if (!isTracing())
    return;
  threadedLoop = eventFor(kernel, std::clamp<long>(iterations, 0, availableCpuThreads()));
  threadedLoop.time.start = now();
}

void hmpprt_run::endThreaded() {
  if (threadedLoop.amount == 0)
    return;
  hasThreadedLoop = true;
  threadedLoop.time.end = now();
  record(threadedLoop);
}

void hmpprt_launch(hmpprt_run *run, const hmpprt_kernel *kernel, long blocks_x, long blocks_y,
                   long blocks_z, void **arguments) {
  run->launch(*kernel, {blocks_x, blocks_y, blocks_z}, arguments);
}

void *hmpprt_scratch(hmpprt_run *run, int slot, long bytes) {
  return run->scratch(slot, std::max(bytes, 1L));
}

int hmpprt_fetch(hmpprt_run *run, void *host, const void *device, long bytes) {
  return run->fetch(host, device, std::max(bytes, 0L));
}

long hmpprt_buffer_bytes(hmpprt_run *run, int parameter) {
  return run->bufferBytes(parameter);
}

void hmpprt_begin_threaded(hmpprt_run *run, const hmpprt_kernel *kernel, long iterations) {
  run->beginThreaded(*kernel, iterations);
}

void hmpprt_end_threaded(hmpprt_run *run) {
  run->endThreaded();
}
