#pragma once

#include "core/Device.h"
#include "hmpp/emulator_module.h"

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
/// Threads run to their end on the caller's stack. If the first of a block comes to a barrier it
/// becomes the block's leader: it runs the others on fibers, up to the same barrier, before it goes
/// on. Between two barriers every thread has one turn, in a new order each time.
class Launch {
public:
  Launch(const hmpprt_kernel &kernel, void (*runThread)(void **), void **arguments,
         std::minstd_rand &random);

  /// The caller excludes every other launch.
  void run(const hmpprt::Grid &grid);

  static Launch &running();

  void barrier(const char *file, int line);
  void declareShared(char *begin, char *end);

  /// Stops the program, naming the kernel and the running thread.
  [[noreturn]] void fail(std::string_view message) const;

private:
  class Fiber;

  /// Where a thread's turn ended: at a barrier, or with no file at its end.
  struct Pause {
    const char *file = nullptr;
    int line = 0;
  };

  void runBlock();
  void runOnFiber(unsigned thread);
  void runFibersUpToLeader();
  void notePause(Pause pause);

  const hmpprt_kernel &kernel;
  void (*runThread)(void **);
  void **arguments;
  std::minstd_rand &random;
  std::vector<Index> threads;

  ScatteredOrder turns;
  unsigned leader = 0;
  bool usesFibers = false;
  Fiber *runningFiber = nullptr;
  /// The first of this round of turns; all the others must match it.
  std::optional<Pause> firstPause;
  Index firstToPause{};

  std::vector<char *> sharedArrays; ///< Declared so far in this block.
  std::size_t sharedBytes = 0;
};

} // namespace hmppemu
