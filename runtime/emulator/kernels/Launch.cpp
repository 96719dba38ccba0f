#include "emulator/kernels/Launch.h"

#include "emulator/GuardedMemory.h"

#include <algorithm>
#include <bit>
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

std::string describe(Place place) {
  return place.file ? text("waits at ", place.file, ":", place.line) : "has returned";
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
      running().runThread();
      running().notePause({});
      toggle();
    }
  }

  GuardedMemory stack;
  boost::context::fiber other;
};

Launch::Launch(const Request &request) : request(request), random(request.random) {
  Index extent = toIndex(request.kernel.block);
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
  request.stop(request.kernel.position,
               text("kernel '", request.kernel.name, "', block ", spell(blockIdx), ", thread ",
                    spell(threadIdx), ": ", message));
  std::abort();
}

void Launch::run() {
  const hmpprt::Grid &grid = request.grid;
  runningLaunch = this;
  blockDim = toIndex(request.kernel.block);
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
  for (Copies &each : copies)
    each.forget();
  startRound();
  while (std::optional<unsigned> thread = nextTurn()) {
    if (usesFibers) {
      runOnFiber(*thread);
    } else {
      enter(*thread);
      runThread();
      notePause({});
    }
  }
}

void Launch::startRound() {
  firstPause.reset();
  turns = ScatteredOrder(threads.size(), random);
}

/// Nothing once every thread has returned.
std::optional<unsigned> Launch::nextTurn() {
  if (!woken.empty()) {
    unsigned thread = woken.back();
    woken.pop_back();
    return thread;
  }
  if (turns.isDone()) {
    checkNoWarpWaits();
    if (!firstPause->file)
      return std::nullopt;
    startRound();
  }
  return turns.take();
}

void Launch::enter(unsigned thread) {
  current = thread;
  threadIdx = threads[thread];
}

void Launch::runOnFiber(unsigned thread) {
  enter(thread);
  runningFiber = &Fiber::of(thread);
  runningFiber->toggle();
  runningFiber = nullptr;
}

void Launch::waitForTurn() {
  if (runningFiber) {
    runningFiber->toggle();
    return;
  }
  usesFibers = true;
  unsigned leader = current;
  try {
    for (unsigned thread = *nextTurn(); thread != leader; thread = *nextTurn())
      runOnFiber(thread);
  } catch (const hmpprt::DeviceError &error) {
    // The kernel's frames may have been built without unwinding tables.
    fail(error.what());
  }
  enter(leader);
}

void Launch::notePause(Place pause) {
  if (!firstPause) {
    firstPause = pause;
    firstToPause = threadIdx;
  }
  if (pause.line != firstPause->line)
    fail(text("divergent barrier: it ", describe(pause), ", while thread ", spell(firstToPause),
              " ", describe(*firstPause)));
}

void Launch::barrier(Place place) {
  notePause(place);
  waitForTurn();
}

Meeting Launch::meetWarp(unsigned long mask, const Offer &offer, Place place) {
  if (warps.empty()) {
    // A last warp that is not full reads poison from the lanes that it lacks.
    Warp fresh;
    std::memset(fresh.offers.data(), Poison, sizeof fresh.offers);
    warps.assign((threads.size() + request.warpThreads - 1) / request.warpThreads, fresh);
  }
  Warp &warp = warps[current / request.warpThreads];
  unsigned lane = current % request.warpThreads;
  unsigned first = current - lane;
  unsigned lanes = std::min<unsigned>(request.warpThreads, threads.size() - first);
  if (static_cast<unsigned>(std::countr_one(mask)) < lanes)
    fail(text("it ", describe(place), " for a part of its warp; the emulator needs the whole"));
  if (warp.waiting++ == 0) {
    warp.firstToWait = current;
    warp.place = place;
  }
  if (place.line != warp.place.line)
    fail(text("divergent warp: it ", describe(place), ", while thread ",
              spell(threads[warp.firstToWait]), " ", describe(warp.place)));

  Offer *offers = warp.offers[warp.meetings % 2].data();
  offers[lane] = offer;
  if (warp.waiting == lanes) {
    warp.waiting = 0;
    ++warp.meetings;
    for (ScatteredOrder order(lanes, random); !order.isDone();)
      woken.push_back(first + order.take());
  }
  waitForTurn();
  return {offers, lane, request.warpThreads};
}

void Launch::checkNoWarpWaits() {
  for (const Warp &warp : warps) {
    if (warp.waiting == 0)
      continue;
    enter(warp.firstToWait);
    fail(text("divergent warp: it ", describe(warp.place), " as one of ", warp.waiting,
              ", while the rest of its warp ", describe(*firstPause)));
  }
}

Copies &Launch::copiesOfThread() {
  copies.resize(threads.size());
  return copies[current];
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

} // namespace hmppemu
