#include "core/ThreadShare.h"

#include <algorithm>

// The program chooses between libgomp and libomp, so neither's header is used.
extern "C" {
int omp_get_active_level();
int omp_get_max_active_levels();
int omp_get_max_threads();
int omp_get_num_threads();
void omp_set_max_active_levels(int levels);
void omp_set_num_threads(int threads);
}

namespace hmpprt {
namespace {

/// So few threads are taken to drive devices, and to spend much of their time on other things.
constexpr int SmallTeam = 4;

} // namespace

ThreadShare::ThreadShare() {
  if (omp_get_active_level() != 1 || omp_get_max_active_levels() != 1)
    return;
  int threads = omp_get_max_threads();
  int team = omp_get_num_threads();
  // It does not depend on timing, so that a sum is taken the same way on every run.
  int share = std::min(threads, std::max(threads / team, team <= SmallTeam ? 2 : 1));
  if (share == 1)
    return;
  savedThreads = threads;
  omp_set_max_active_levels(2);
  omp_set_num_threads(share);
}

ThreadShare::~ThreadShare() {
  if (savedThreads == 0)
    return;
  omp_set_max_active_levels(1);
  omp_set_num_threads(savedThreads);
}

} // namespace hmpprt
