#include "core/Run.h"

#include "core/Ranges.h"
#include "core/ThreadShare.h"
#include "cpu/CpuDevice.h"
#include "porting/Values.h"

#include <algorithm>

using namespace hmpprt;

namespace {

/// Bounds the timers that a long run holds, at the price of one wait for so many launches.
constexpr std::size_t MaxUntimedLaunches = 1024;

std::string spellArguments(const Plan &plan) {
  const hmpprt_code &code = *plan.codelet->code;
  std::string list;
  for (int i = 0; i < code.parameter_count; ++i) {
    const ArgumentPlan &argument = plan.arguments[i];
    const hmpprt_field &type = code.data[i].element;
    list += i == 0 ? "[" : ", ";
    if (plan.codelet->parameters[i].is_array)
      list += text(argument.buffer ? argument.touched().size() : 0);
    else if (type.kind <= HMPPRT_SIGNED && type.bits <= 64 &&
             type.bits == 8 * argument.elementBytes)
      list += spellValue(type, argument.scalar.data());
    else
      list += "null";
  }
  return list.empty() ? list : list + "]";
}

} // namespace

void hmpprt_run::execute(hmpprt_entry *entry, void *result) {
  const hmpprt_codelet &codelet = *plan.codelet;
  Time start = isTracing() ? now() : 0;
  std::optional<ThreadShare> share;
  if (version.target == HMPPRT_CPU)
    share.emplace();
  else if (isTracing())
    tracedArguments = spellArguments(plan);
  const NamedRange range(*codelet.label ? codelet.label : codelet.function);
  entry(this, lane.values.data(), result);
  attempt([&] { hostCopies.giveBack(); });
  if (failure)
    std::rethrow_exception(failure);
  wait();
  if (isTracing() && version.target == HMPPRT_CPU && !hasThreadedLoop)
    record({Activity::Kernel, codelet.function, HMPPRT_CPU, codelet.position, {start, now()}, 1});
}

void hmpprt_run::wait() {
  std::vector<Interval> times = lane.queue->wait();
  for (std::size_t i = 0; i < untimedLaunches.size(); ++i) {
    untimedLaunches[i].time = times[i];
    record(untimedLaunches[i]);
  }
  untimedLaunches.clear();
}

void hmpprt_run::awaitTime(const Event &event) {
  untimedLaunches.push_back(event);
  if (untimedLaunches.size() == MaxUntimedLaunches)
    wait();
}

Event hmpprt_run::eventFor(const hmpprt_kernel &kernel, std::uint64_t threads) const {
  return {Activity::Kernel, kernel.name,         version.target, kernel.position, {},
          threads,          lane.device.ordinal, tracedArguments};
}

void hmpprt_run::launch(const hmpprt_kernel &kernel, const Grid &grid, void **arguments) {
  if (std::ranges::min(grid) <= 0)
    return;
  attempt([&] {
    hostCopies.giveBack();
    Grid ran = lane.queue->launch(version.module, kernel, grid, arguments);
    hasLaunched = true;
    if (!isTracing())
      return;
    std::uint64_t threads = 1;
    for (int axis = 0; axis < 3; ++axis)
      threads *= ran[axis] * kernel.block[axis];
    awaitTime(eventFor(kernel, threads));
  });
}

void *hmpprt_run::scratch(std::size_t slot, std::size_t bytes) {
  if (slot >= lane.scratch.size())
    lane.scratch.resize(slot + 1);
  Allocation &held = lane.scratch[slot];
  bool isReady = attempt([&] {
    if (held.bytes >= bytes && !lane.device.isHostile())
      return;
    hostCopies.giveBack();
    // Queued kernels may still use the old memory.
    if (held.memory)
      wait();
    held = {};
    held = {lane.allocate(bytes, "scratch memory"), bytes};
  });
  return isReady ? held.memory.get() : nullptr;
}

bool hmpprt_run::fetch(void *host, const void *source, std::size_t bytes) {
  return attempt([&] {
    hostCopies.giveBack();
    if (bytes > 0)
      lane.queue->download(host, source, {bytes, {}});
  });
}

long hmpprt_run::bufferBytes(int parameter) const {
  const ArgumentPlan &argument = plan.arguments[parameter];
  return argument.window.end - argument.offset;
}

long hmpprt_run::bufferStart(int parameter) const {
  const ArgumentPlan &argument = plan.arguments[parameter];
  return argument.window.first - argument.offset;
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
  return run->scratch(hmpprt_run::LibrarySlot + 1 + slot, std::max(bytes, 1L));
}

int hmpprt_fetch(hmpprt_run *run, void *host, const void *device, long bytes) {
  return run->fetch(host, device, std::max(bytes, 0L));
}

long hmpprt_buffer_bytes(hmpprt_run *run, int parameter) {
  return run->bufferBytes(parameter);
}

long hmpprt_buffer_start(hmpprt_run *run, int parameter) {
  return run->bufferStart(parameter);
}

void hmpprt_begin_threaded(hmpprt_run *run, const hmpprt_kernel *kernel, long iterations) {
  run->beginThreaded(*kernel, iterations);
}

void hmpprt_end_threaded(hmpprt_run *run) {
  run->endThreaded();
}
