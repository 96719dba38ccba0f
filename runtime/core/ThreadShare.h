#pragma once

namespace hmpprt {

/// Inside the program's own parallel region, OpenMP would give a CPU version one thread. While this
/// lives, it gets this thread's share of those that the region leaves idle.
class ThreadShare {
public:
  ThreadShare();
  ~ThreadShare();
  ThreadShare(const ThreadShare &) = delete;
  ThreadShare &operator=(const ThreadShare &) = delete;

private:
  int savedThreads = 0; ///< 0 if nothing was changed.
};

} // namespace hmpprt
