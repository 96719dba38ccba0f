#pragma once

#include "core/Operation.h"
#include "core/Signal.h"

#include <span>

namespace hmpprt {

/// Runs operations with the effect of program order, and otherwise at once: one follows another
/// only if they share bytes, in a buffer or on the host, that either writes.
///
/// Its lock also guards all that the runtime knows in program order. The members take it locked,
/// and release it whenever they wait or work.
class Scheduler {
public:
  Scheduler();

  Lock lock() { return Lock(mutex); }

  /// On this thread, after what it must follow.
  void run(Lock &lock, Operation &operation);
  void run(Lock &lock, Submission submission);

  /// One directive's plans, in the background. Waits only if an owner has too many pending.
  void post(Lock &lock, std::span<Submission> submissions);

  /// Waits for the operations that are pending now and satisfy `isWanted`. This thread runs those
  /// that no other has begun.
  template <class IsWanted> void waitIf(Lock &lock, IsWanted isWanted) {
    if (pending.empty())
      return;
    for (Operation *operation : pending)
      operation->isSelected = isWanted(*operation);
    waitForSelected(lock);
  }

  void waitFor(Lock &lock, const Owner &owner);
  void waitForAll(Lock &lock);

  /// Until this thread may read, or write, these host addresses.
  void waitForHost(Lock &lock, Span addresses, bool isWrite);

private:
  void enqueue(Operation &operation, Operation::Runner runner);
  void addAccesses(Operation &operation);
  void noticeLoner();
  void addAccess(Operation &operation, Hazards &space, Span span, bool isWrite);
  void makeReady(Operation &operation);
  void carryOut(Lock &lock, Operation &operation);
  void complete(Operation &operation);
  void waitForSelected(Lock &lock);
  bool isPending(std::uint64_t number) const;
  Operation *takeWanted(std::span<const std::uint64_t> wanted);
  Operation *takeForWorker();
  void wakeWorkers(std::size_t count);
  void serve();
  void forgetThreads();

  std::mutex mutex;
  std::uint64_t latestNumber = 0;
  std::vector<Operation *> pending; ///< In program order; so are the next two.
  std::vector<Operation *> ready;   ///< For anyone.
  std::vector<Operation *> held;    ///< Ready, but only for a waiter.
  /// A synchronous operation that found none pending. Its accesses are added if another comes.
  Operation *loner = nullptr;
  std::vector<std::uint64_t> workersBatches;
  Hazards hostHazards;
  Signal workArrived;
  Signal workDone;
  std::size_t workerCount = 0;
  std::size_t startingWorkers = 0;
};

Scheduler &scheduler();

} // namespace hmpprt
