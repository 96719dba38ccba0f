#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace hmpprt {

/// Runs tasks in order behind the program's back. It is never destroyed.
class Worker {
public:
  /// A delayed task gets no thread: it runs when something waits.
  void post(std::function<void()> task, bool isDelayed);

  /// Returns when every task is done, lending this thread to those that have not started.
  void wait();

  bool isIdle();

private:
  void serve();
  void runNext(std::unique_lock<std::mutex> &lock);

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  bool isBusy = false;
  std::thread thread;
};

} // namespace hmpprt
