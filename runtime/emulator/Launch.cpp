#include "emulator/Launch.h"

#include "emulator/GuardedMemory.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <cstring>
#include <deque>
#include <numeric>

using hmpprt::text;

namespace hmppemu {

Index threadIdx, blockIdx, blockDim, gridDim;

namespace {

constexpr std::size_t MaxSharedBytes = 48 << 10;
/// CUDA allows a thread 512 KiB of local memory. Pages that are never touched cost nothing.
constexpr std::size_t StackBytes = 640 << 10;

Launch *runningLaunch = nullptr;

Index indexOf(std::uint64_t linear, Index extent) {
  std::uint64_t row = linear / extent.x;
  return {static_cast<unsigned>(linear % extent.x), static_cast<unsigned>(row % extent.y),
          static_cast<unsigned>(row / extent.y)};
}

template <class Extents> Index toIndex(const Extents &extents) {
  return {static_cast<unsigned>(extents[0]), static_cast<unsigned>(extents[1]),
          static_cast<unsigned>(extents[2])};
}

std::string spell(Index index) {
  return text("(", index.x, ",", index.y, ",", index.z, ")");
}

} // namespace

ScatteredOrder::ScatteredOrder(std::uint64_t count, std::minstd_rand &random)
    : count(count), remaining(count), next(random() % count) {
  // A stride of 1 is the order that hides a dependence between iterations.
  if (count > 2)
    stride = 2 + random() % (count - 2);
  while (std::gcd(stride, count) != 1)
    ++stride;
}

std::uint64_t ScatteredOrder::take() {
  std::uint64_t result = next;
  --remaining;
  next += stride;
  if (next >= count)
    next -= count;
  return result;
}

/// A stack that runs the same thread of block after block, in every launch.
class Launch::Fiber {
public:
  static Fiber &of(unsigned thread) {
    static auto *fibers = new std::deque<Fiber>;
    while (fibers->size() <= thread)
      fibers->emplace_back(fibers->size());
    return (*fibers)[thread];
  }

  // Stacks of different lengths keep their tops out of each other's cache sets.
  explicit Fiber(std::size_t number)
      : stack(StackBytes + number % 64 * 64, GuardedMemory::TightEnd::Low),
        other(std::allocator_arg, StackLender{&stack}, [this](boost::context::fiber &&resumer) {
          other = std::move(resumer);
          serve();
          return std::move(other);
        }) {}

  /// From the leader into the fiber, or back.
  void toggle() {
    boost::context::fiber target = std::move(other);
    other = std::move(target).resume();
  }

private:
  struct StackLender {
    GuardedMemory *stack;

    boost::context::stack_context allocate() const {
      boost::context::stack_context context;
      context.size = stack->size();
      context.sp = stack->data() + stack->size();
      return context;
    }

    void deallocate(boost::context::stack_context &) const {}
  };

  void serve() {
    while (true) {
      running().runThread(running().arguments);
      running().notePause({});
      toggle();
    }
  }

  GuardedMemory stack;
  boost::context::fiber other;
};

Launch::Launch(const hmpprt_kernel &kernel, void (*runThread)(void **), void **arguments,
               std::minstd_rand &random)
    : kernel(kernel), runThread(runThread), arguments(arguments), random(random) {
  Index extent = toIndex(kernel.block);
  threads.reserve(std::size_t{extent.x} * extent.y * extent.z);
  for (unsigned z = 0; z < extent.z; ++z)
    for (unsigned y = 0; y < extent.y; ++y)
      for (unsigned x = 0; x < extent.x; ++x)
        threads.push_back({x, y, z});
}

Launch &Launch::running() {
  return *runningLaunch;
}

void Launch::fail(std::string_view message) const {
  hmpprt::stop(kernel.position, text("kernel '", kernel.name, "', block ", spell(blockIdx),
                                     ", thread ", spell(threadIdx), ": ", message));
}

void Launch::run(const hmpprt::Grid &grid) {
  runningLaunch = this;
  blockDim = toIndex(kernel.block);
  gridDim = toIndex(grid);
  for (ScatteredOrder blocks(grid[0] * grid[1] * grid[2], random); !blocks.isDone();) {
    blockIdx = indexOf(blocks.take(), gridDim);
    runBlock();
  }
  runningLaunch = nullptr;
}

void Launch::runBlock() {
  sharedArrays.clear();
  sharedBytes = 0;
  usesFibers = false;
  firstPause.reset();
  turns = ScatteredOrder(threads.size(), random);
  leader = turns.take();
  threadIdx = threads[leader];
  runThread(arguments);
  notePause({});
  while (!turns.isDone()) {
    unsigned thread = turns.take();
    if (usesFibers) {
      runOnFiber(thread);
    } else {
      threadIdx = threads[thread];
      runThread(arguments);
    }
  }
}

void Launch::runOnFiber(unsigned thread) {
  threadIdx = threads[thread];
  runningFiber = &Fiber::of(thread);
  runningFiber->toggle();
  runningFiber = nullptr;
}

void Launch::notePause(Pause pause) {
  if (!firstPause) {
    firstPause = pause;
    firstToPause = threadIdx;
  }
  if (pause.line == firstPause->line)
    return;
  auto describe = [](Pause place) {
    return place.file ? text("waits at ", place.file, ":", place.line) : "has returned";
  };
  fail(text("divergent barrier: it ", describe(pause), ", while thread ", spell(firstToPause), " ",
            describe(*firstPause)));
}

/// Ends this round of turns, and runs the next one until it is the leader's turn.
void Launch::runFibersUpToLeader() {
  while (!turns.isDone())
    runOnFiber(turns.take());
  firstPause.reset();
  turns = ScatteredOrder(threads.size(), random);
  for (unsigned thread = turns.take(); thread != leader; thread = turns.take())
    runOnFiber(thread);
  threadIdx = threads[leader];
}

void Launch::barrier(const char *file, int line) {
  notePause({file, line});
  if (runningFiber) {
    runningFiber->toggle();
    return;
  }
  usesFibers = true;
  try {
    runFibersUpToLeader();
  } catch (const hmpprt::DeviceError &error) {
    // The kernel's frames may have been built without unwinding tables.
    fail(error.what());
  }
}

void Launch::declareShared(char *begin, char *end) {
  if (std::ranges::find(sharedArrays, begin) != sharedArrays.end())
    return;
  sharedArrays.push_back(begin);
  sharedBytes += end - begin;
  if (sharedBytes > MaxSharedBytes)
    fail(text("it has ", sharedBytes, " bytes of shared memory; the limit is ", MaxSharedBytes));
  std::memset(begin, Poison, end - begin);
}

void barrier(const char *file, int line) {
  Launch::running().barrier(file, line);
}

void declareShared(char *begin, char *end) {
  Launch::running().declareShared(begin, end);
}

} // namespace hmppemu
