#include "core/Worker.h"

namespace hmpprt {

void Worker::post(std::function<void()> task, bool isDelayed) {
  std::lock_guard lock(mutex);
  tasks.push_back(std::move(task));
  if (isDelayed)
    return;
  if (!thread.joinable())
    thread = std::thread([this] { serve(); });
  changed.notify_all();
}

void Worker::wait() {
  std::unique_lock lock(mutex);
  while (isBusy || !tasks.empty()) {
    if (isBusy)
      changed.wait(lock);
    else
      runNext(lock);
  }
}

bool Worker::isIdle() {
  std::lock_guard lock(mutex);
  return !isBusy && tasks.empty();
}

void Worker::serve() {
  std::unique_lock lock(mutex);
  while (true) {
    changed.wait(lock, [this] { return !isBusy && !tasks.empty(); });
    runNext(lock);
  }
}

void Worker::runNext(std::unique_lock<std::mutex> &lock) {
  std::function<void()> task = std::move(tasks.front());
  tasks.pop_front();
  isBusy = true;
  lock.unlock();
  task();
  lock.lock();
  isBusy = false;
  changed.notify_all();
}

} // namespace hmpprt
