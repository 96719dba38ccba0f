#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace hmpprt {

using Lock = std::unique_lock<std::mutex>;

/// A condition variable whose waiters poll for a moment before they sleep, because waking a thread
/// takes longer than a short kernel. Every member needs the lock.
class Signal {
public:
  /// May return for no reason.
  void wait(Lock &lock) {
    unsigned seen = changes.load(std::memory_order_relaxed);
    auto hasChanged = [&] { return changes.load(std::memory_order_relaxed) != seen; };
    ++polling;
    lock.unlock();
    auto deadline = std::chrono::steady_clock::now() + PollingTime;
    while (!hasChanged() && std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
    lock.lock();
    --polling;
    if (hasChanged())
      return;
    ++sleeping;
    sleepers.wait(lock);
    --sleeping;
  }

  std::size_t waiters() const { return polling + sleeping; }

  /// Wakes at least so many, if there are.
  void notify(std::size_t count) {
    if (count == 0 || waiters() == 0)
      return;
    changes.fetch_add(1, std::memory_order_relaxed);
    for (std::size_t woken = polling; woken < std::min(count, waiters()); ++woken)
      sleepers.notify_one();
  }

  void notifyAll() {
    notify(polling);
    if (sleeping > 0)
      sleepers.notify_all();
  }

private:
  static constexpr std::chrono::microseconds PollingTime{100};

  std::atomic<unsigned> changes = 0;
  std::condition_variable sleepers;
  std::size_t polling = 0;
  std::size_t sleeping = 0;
};

} // namespace hmpprt
