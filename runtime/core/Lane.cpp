#include "core/Lane.h"

#include "core/Lasting.h"

#include <mutex>
#include <set>
#include <utility>

namespace hmpprt {
namespace {

struct LanePool {
  std::mutex mutex;
  std::vector<std::unique_ptr<Lane>> idle; ///< The latest comes last.
  std::set<Device *> devices;
};

LanePool &lanePool() {
  return lasting<LanePool>();
}

/// Whether there was any.
bool dropIdleScratch() {
  LanePool &pool = lanePool();
  std::vector<std::vector<Allocation>> scratch;
  std::lock_guard lock(pool.mutex);
  for (const auto &lane : pool.idle)
    if (!lane->scratch.empty())
      scratch.push_back(std::exchange(lane->scratch, {}));
  return !scratch.empty();
}

} // namespace

Memory Lane::allocate(std::size_t bytes, const char *name) {
  try {
    return device.allocate(bytes, name);
  } catch (const DeviceError &) {
    if (!dropIdleScratch())
      throw;
  }
  return device.allocate(bytes, name);
}

void Lane::abandon() {
  isAbandoned = true;
  try {
    queue->wait();
  } catch (const DeviceError &error) {
    log({}, text("a failed queue is dropped: ", error.what()));
  }
}

void ReturnLane::operator()(Lane *lane) const {
  std::unique_ptr<Lane> owned(lane);
  if (lane->isAbandoned)
    return;
  LanePool &pool = lanePool();
  std::lock_guard lock(pool.mutex);
  pool.idle.push_back(std::move(owned));
}

BorrowedLane borrowLane(Device &device) {
  LanePool &pool = lanePool();
  std::unique_lock lock(pool.mutex);
  for (auto each = pool.idle.rbegin(); each != pool.idle.rend(); ++each) {
    if (&(*each)->device != &device)
      continue;
    BorrowedLane lane(each->release());
    pool.idle.erase(std::next(each).base());
    return lane;
  }
  const bool isNew = pool.devices.insert(&device).second;
  lock.unlock();
  if (isNew)
    recordDevice(device);
  return BorrowedLane(new Lane(device));
}

void trimDevices() {
  dropIdleScratch();
  LanePool &pool = lanePool();
  std::unique_lock lock(pool.mutex);
  std::set<Device *> devices = pool.devices;
  lock.unlock();
  for (Device *device : devices)
    device->trim();
}

} // namespace hmpprt
