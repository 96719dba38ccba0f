#include "core/Scheduler.h"

#include "core/Buffer.h"
#include "core/Execute.h"
#include "core/Lasting.h"

#include <cstdlib>
#include <pthread.h>
#include <unistd.h>
#include <utility>

namespace hmpprt {
namespace {

constexpr std::size_t MaxWorkers = 8;
/// So that a directive with many arguments leaves workers for the others.
constexpr long MaxWorkersPerDirective = 2;
/// An owner that gets this far ahead waits until it is half as far.
constexpr std::size_t MaxPendingPerOwner = 1024;

void finishPendingWork() {
  Lock lock = scheduler().lock();
  scheduler().waitForAll(lock);
}

/// Pending work may load a library, such as cuBLAS, whose exit handlers then run before ours. But
/// `exit` destroys its thread's variables before it runs any handler.
void finishBeforeExitHandlers() {
  struct Finisher {
    ~Finisher() { finishPendingWork(); }
  };
  static thread_local const bool isMainThread = gettid() == getpid();
  if (isMainThread)
    static thread_local const Finisher finisher;
}

} // namespace

Scheduler &scheduler() {
  return lasting<Scheduler>();
}

Scheduler::Scheduler() {
  // A child has none of the threads, so it must inherit no work in progress.
  pthread_atfork(
      [] {
        Lock lock = scheduler().lock();
        while (!scheduler().pending.empty())
          scheduler().waitForAll(lock);
        lock.release();
      },
      [] { scheduler().mutex.unlock(); }, [] { scheduler().forgetThreads(); });
}

void Scheduler::forgetThreads() {
  std::construct_at(&workArrived);
  std::construct_at(&workDone);
  workersBatches.clear();
  workerCount = startingWorkers = 0;
  mutex.unlock();
}

void Scheduler::addAccess(Operation &operation, Hazards &space, Span span, bool isWrite) {
  if (span.empty())
    return;
  operation.accesses.push_back({&space, span, isWrite});
  space.add(&operation, span, isWrite, [&](Operation &earlier) {
    if (!earlier.successors.empty() && earlier.successors.back() == &operation)
      return;
    earlier.successors.push_back(&operation);
    ++operation.predecessorCount;
  });
}

void Scheduler::addAccesses(Operation &operation) {
  for (const ArgumentPlan &argument : operation.plan.arguments) {
    if (!argument.buffer)
      continue;
    Hazards &buffer = argument.buffer->hazards;
    if (!argument.written.contains(argument.read))
      addAccess(operation, buffer, argument.read, false);
    addAccess(operation, buffer, argument.written, true);
    addAccess(operation, buffer, firstBytes(argument.scalar.size()), true);
    for (const Move &move : argument.uploads) {
      addAccess(operation, buffer, move.span, true);
      addAccess(operation, hostHazards, argument.atSource(move.span), false);
    }
    for (const Move &move : argument.downloads) {
      addAccess(operation, buffer, move.span, false);
      addAccess(operation, hostHazards, argument.onHost(move.span), true);
    }
  }
}

void Scheduler::noticeLoner() {
  if (loner)
    addAccesses(*std::exchange(loner, nullptr));
}

void Scheduler::enqueue(Operation &operation, Operation::Runner runner) {
  operation.number = ++latestNumber;
  operation.runner = runner;
  noticeLoner();
  if (pending.empty() && runner == Operation::Runner::Submitter)
    loner = &operation;
  else
    addAccesses(operation);
  pending.push_back(&operation);
  ++operation.owner->pendingCount;
  if (operation.predecessorCount == 0)
    makeReady(operation);
}

void Scheduler::makeReady(Operation &operation) {
  if (operation.runner == Operation::Runner::Submitter)
    return;
  auto &list = operation.runner == Operation::Runner::Anyone ? ready : held;
  list.insert(std::ranges::lower_bound(list, operation.number, {}, &Operation::number), &operation);
}

void Scheduler::carryOut(Lock &lock, Operation &operation) {
  lock.unlock();
  execute(operation.plan);
  lock.lock();
  complete(operation);
}

void Scheduler::complete(Operation &operation) {
  loner = nullptr;
  for (const Operation::Access &access : operation.accesses)
    access.space->remove(&operation, access.isWrite);
  for (Operation *successor : operation.successors)
    if (--successor->predecessorCount == 0)
      makeReady(*successor);
  operation.accesses.clear();
  operation.successors.clear();
  pending.erase(std::ranges::lower_bound(pending, operation.number, {}, &Operation::number));
  --operation.owner->pendingCount;
  if (operation.runner != Operation::Runner::Submitter)
    delete &operation;
  workDone.notifyAll();
}

void Scheduler::run(Lock &lock, Operation &operation) {
  enqueue(operation, Operation::Runner::Submitter);
  if (operation.predecessorCount > 0)
    waitIf(lock, [&](const Operation &other) {
      return !other.successors.empty() && other.successors.back() == &operation;
    });
  carryOut(lock, operation);
  wakeWorkers(ready.size());
}

void Scheduler::run(Lock &lock, Submission submission) {
  Operation operation;
  operation.plan = std::move(submission.plan);
  operation.owner = submission.owner;
  run(lock, operation);
}

void Scheduler::post(Lock &lock, std::span<Submission> submissions) {
  finishBeforeExitHandlers();
  std::uint64_t batch = latestNumber + 1;
  for (auto &[plan, owner] : submissions) {
    bool isHostile = plan.placement.acquire(plan.position).isHostile();
    // Only now that the device is open: handlers run in reverse, and its driver has its own.
    if (!std::exchange(owner->finishesAtExit, true))
      std::atexit(finishPendingWork);
    auto *operation = new Operation;
    operation->plan = std::move(plan);
    operation->owner = owner;
    operation->batch = batch;
    enqueue(*operation, isHostile ? Operation::Runner::Waiter : Operation::Runner::Anyone);
  }
  wakeWorkers(ready.size());

  for (const Submission &submission : submissions) {
    const Owner *owner = submission.owner;
    if (owner->pendingCount < MaxPendingPerOwner)
      continue;
    long excess = owner->pendingCount - MaxPendingPerOwner / 2;
    waitIf(lock, [&](const Operation &other) { return other.owner == owner && excess-- > 0; });
  }
}

void Scheduler::waitFor(Lock &lock, const Owner &owner) {
  if (owner.pendingCount > 0)
    waitIf(lock, [&](const Operation &operation) { return operation.owner == &owner; });
}

void Scheduler::waitForAll(Lock &lock) {
  waitIf(lock, [](const Operation &) { return true; });
}

void Scheduler::waitForHost(Lock &lock, Span addresses, bool isWrite) {
  noticeLoner();
  waitIf(lock, [&](const Operation &operation) {
    return std::ranges::any_of(operation.accesses, [&](const Operation::Access &access) {
      return access.space == &hostHazards && (isWrite || access.isWrite) &&
             access.span.overlaps(addresses);
    });
  });
}

bool Scheduler::isPending(std::uint64_t number) const {
  return std::ranges::binary_search(pending, number, {}, &Operation::number);
}

void Scheduler::waitForSelected(Lock &lock) {
  std::vector<std::uint64_t> wanted;
  for (std::size_t i = pending.size(); i-- > 0;) {
    Operation &operation = *pending[i];
    operation.isSelected |= std::ranges::any_of(operation.successors, &Operation::isSelected);
    if (operation.isSelected)
      wanted.push_back(operation.number);
  }
  std::ranges::reverse(wanted);

  while (!wanted.empty()) {
    if (!isPending(wanted.back())) {
      wanted.pop_back();
    } else if (Operation *operation = takeWanted(wanted)) {
      wakeWorkers(ready.size());
      carryOut(lock, *operation);
    } else {
      wakeWorkers(ready.size());
      workDone.wait(lock);
    }
  }
  wakeWorkers(ready.size());
}

/// Of held work the latest goes first, which is the order most likely to expose a mistake.
Operation *Scheduler::takeWanted(std::span<const std::uint64_t> wanted) {
  auto isWanted = [&](const Operation *operation) {
    return std::ranges::binary_search(wanted, operation->number);
  };
  Operation *taken = nullptr;
  if (auto last = std::find_if(held.rbegin(), held.rend(), isWanted); last != held.rend()) {
    taken = *last;
    held.erase(std::next(last).base());
  } else if (auto first = std::ranges::find_if(ready, isWanted); first != ready.end()) {
    taken = *first;
    ready.erase(first);
  }
  return taken;
}

Operation *Scheduler::takeForWorker() {
  auto first = std::ranges::find_if(ready, [&](const Operation *operation) {
    return std::ranges::count(workersBatches, operation->batch) < MaxWorkersPerDirective;
  });
  if (first == ready.end())
    return nullptr;
  Operation *taken = *first;
  ready.erase(first);
  return taken;
}

void Scheduler::wakeWorkers(std::size_t count) {
  workArrived.notify(count);
  while (workArrived.waiters() + startingWorkers < count && workerCount < MaxWorkers) {
    try {
      std::thread([this] { serve(); }).detach();
    } catch (const std::system_error &) {
      // The work then runs when something waits for it.
      return;
    }
    ++workerCount;
    ++startingWorkers;
  }
}

void Scheduler::serve() {
  pthread_setname_np(pthread_self(), "hmpp worker");
  Lock lock(mutex);
  --startingWorkers;
  while (true) {
    Operation *operation = takeForWorker();
    if (!operation) {
      workArrived.wait(lock);
      continue;
    }
    std::uint64_t batch = operation->batch;
    workersBatches.push_back(batch);
    wakeWorkers(ready.size());
    carryOut(lock, *operation);
    workersBatches.erase(std::ranges::find(workersBatches, batch));
  }
}

} // namespace hmpprt
