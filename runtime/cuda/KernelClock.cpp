#include "cuda/KernelClock.h"

#include <utility>

namespace hmpprt::cuda {
namespace {

/// The driver itself queues about a thousand launches before it makes the host wait.
constexpr std::size_t MaxUnreadEvents = 2048;

Time between(Event first, Event second) {
  float milliseconds = 0;
  driver().cuEventElapsedTime(&milliseconds, first, second);
  return static_cast<Time>(milliseconds * 1e6);
}

} // namespace

void KernelClock::start(Stream stream) {
  if (used == MaxUnreadEvents)
    read(stream);
  // The kernel's two and the one that `read` needs, so that none is made while it is being timed.
  while (events.size() < used + 3) {
    Event event = nullptr;
    driver().cuEventCreate(&event, 0);
    events.push_back(event);
  }
  driver().cuEventRecord(events[used], stream);
}

void KernelClock::stop(Stream stream) {
  driver().cuEventRecord(events[used + 1], stream);
  used += 2;
}

/// A kernel may start long after its launch and end long before the wait. But an event that the
/// host waits for at once has a known time on both clocks, to a few microseconds.
void KernelClock::read(Stream stream) {
  Event anchor = events[used];
  driver().cuEventRecord(anchor, stream);
  driver().cuEventSynchronize(anchor);
  Time anchorTime = now();
  for (std::size_t first = 0; first < used; first += 2) {
    Time start = anchorTime - between(events[first], anchor);
    times.push_back({start, start + between(events[first], events[first + 1])});
  }
  used = 0;
}

std::vector<Interval> KernelClock::collect(Stream stream) {
  if (used > 0)
    read(stream);
  return std::exchange(times, {});
}

void KernelClock::forget() {
  used = 0;
  times.clear();
}

void KernelClock::destroyEvents() {
  for (Event event : std::exchange(events, {}))
    driver().cuEventDestroy.quietly(event);
}

} // namespace hmpprt::cuda
