#include "cuda/Crew.h"

#include "core/Lasting.h"
#include "core/Settings.h"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <sched.h>
#include <thread>
#include <unistd.h>
#include <vector>

extern "C" {
int omp_get_num_places();
int omp_get_place_num_procs(int place);
void omp_get_place_proc_ids(int place, int *ids);
}

namespace hmpprt::cuda {
namespace {

/// Enough to fill the link, at the 5 GB/s or so that a core copies.
constexpr int UsualThreads = 8;

/// Under `OMP_PROC_BIND` the main thread has one place, though the process was given them all.
cpu_set_t coresOfProcess() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(getpid(), sizeof cores, &cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (int id : ids)
      CPU_SET(id, &cores);
  }
  return cores;
}

/// Threads that last as long as the process, and sleep between transfers.
class Crew {
public:
  std::size_t threadsPerJob() const {
    return settings().copyThreads.value_or(std::clamp(CPU_COUNT(&cores), 1, UsualThreads));
  }

  void run(std::size_t helpers, const std::function<void()> &work) {
    Job job = {work};
    std::unique_lock lock(mutex);
    tickets.insert(tickets.end(), helpers, &job);
    hire();
    posted.notify_all();
    take(job, lock);
    std::erase(tickets, &job);
    finished.wait(lock, [&] { return job.workers == 0; });
    if (job.failure)
      std::rethrow_exception(job.failure);
  }

private:
  struct Job {
    const std::function<void()> &work;
    int workers = 0;
    std::exception_ptr failure = nullptr;
  };

  /// Up to enough for an upload and a download at once, if there are the cores.
  void hire() {
    std::size_t perJob = threadsPerJob();
    std::size_t most = std::clamp<std::size_t>(CPU_COUNT(&cores), perJob, 2 * perJob - 1) - 1;
    if (idle >= tickets.size() || hired >= most)
      return;
    // The program's signals are for its own threads. A fault in its array is still reported.
    sigset_t blocked;
    sigset_t programs;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &programs);
    try {
      for (; idle < tickets.size() && hired < most; ++idle, ++hired)
        std::thread([this] { serve(); }).detach();
    } catch (const std::system_error &) {
      hired = most;
    }
    pthread_sigmask(SIG_SETMASK, &programs, nullptr);
  }

  void serve() {
    sched_setaffinity(0, sizeof cores, &cores);
    pthread_setname_np(pthread_self(), "hmpp copy");
    std::unique_lock lock(mutex);
    while (true) {
      posted.wait(lock, [this] { return !tickets.empty(); });
      Job &job = *tickets.front();
      tickets.pop_front();
      --idle;
      take(job, lock);
      ++idle;
      finished.notify_all();
    }
  }

  static void take(Job &job, std::unique_lock<std::mutex> &lock) {
    ++job.workers;
    lock.unlock();
    std::exception_ptr failure;
    try {
      job.work();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --job.workers;
    if (!job.failure)
      job.failure = std::move(failure);
  }

  const cpu_set_t cores = coresOfProcess();
  std::mutex mutex;
  std::condition_variable posted;
  std::condition_variable finished;
  std::deque<Job *> tickets; ///< One for each helper that a job would like.
  std::size_t hired = 0;
  std::size_t idle = 0;
};

} // namespace

std::size_t copyThreads() {
  return lasting<Crew>().threadsPerJob();
}

void runWithHelpers(std::size_t helpers, const std::function<void()> &work) {
  if (helpers == 0)
    work();
  else
    lasting<Crew>().run(helpers, work);
}

} // namespace hmpprt::cuda
