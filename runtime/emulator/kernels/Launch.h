#pragma once

#include "emulator/Request.h"
#include "emulator/kernels/Copies.h"

#include <cstdint>
#include <optional>
#include <random>

namespace hmppemu {

/// Visits 0 to count - 1 once each, from a random start by a random stride.
class ScatteredOrder {
public:
  ScatteredOrder() = default;
  ScatteredOrder(std::uint64_t count, std::minstd_rand &random);

  bool isDone() const { return remaining == 0; }
  std::uint64_t take();

private:
  std::uint64_t count = 0;
  std::uint64_t remaining = 0;
  std::uint64_t stride = 1;
  std::uint64_t next = 0;
};

/// Runs a kernel's threads one at a time, block after block.
///
/// Threads run to their end on the caller's stack. The first that has to wait becomes the block's
/// leader: it runs the others on fibers until its own turn comes again. Between two barriers the
/// threads start in a new order each time, and a warp that has met runs on ahead of the others.
class Launch {
public:
  explicit Launch(const Request &request);

  /// The caller excludes every other launch.
  void run();

  static Launch &running();

  void barrier(Place place);
  Meeting meetWarp(unsigned long mask, const Offer &offer, Place place);
  Copies &copiesOfThread();
  void declareShared(char *begin, char *end);

  /// Stops the program, naming the kernel and the running thread.
  [[noreturn]] void fail(std::string_view message) const;

private:
  class Fiber;

  static constexpr unsigned WidestWarp = 64;

  struct Warp {
    /// Meetings take turns, because one thread may offer again before another has read.
    std::array<std::array<Offer, WidestWarp>, 2> offers;
    unsigned meetings = 0;
    unsigned waiting = 0;
    unsigned firstToWait = 0;
    Place place = {};
  };

  void runBlock();
  std::optional<unsigned> nextTurn();
  void startRound();
  void enter(unsigned thread);
  void runOnFiber(unsigned thread);
  void waitForTurn();
  /// A turn has ended at a barrier, or with no file at the thread's end.
  void notePause(Place pause);
  void checkNoWarpWaits();

  void runThread() const { request.runThread(request.arguments); }

  const Request &request;
  std::minstd_rand &random;
  std::vector<Index> threads;

  ScatteredOrder turns;
  std::vector<unsigned> woken; ///< By a meeting of their warp. They go before `turns`.
  unsigned current = 0;
  bool usesFibers = false;
  Fiber *runningFiber = nullptr;
  /// The first of this round of turns; all the others must match it.
  std::optional<Place> firstPause;
  Index firstToPause{};

  // These are empty until a thread needs them.
  std::vector<Warp> warps;
  std::vector<Copies> copies;

  std::vector<char *> sharedArrays; ///< Declared so far in this block.
  std::size_t sharedBytes = 0;
};

} // namespace hmppemu
