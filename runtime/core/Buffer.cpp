#include "core/Buffer.h"

namespace hmpprt {
namespace {

/// Bounds the host memory through which a buffer goes from one device to another.
constexpr long MigrationBytes = 64 << 20;
/// The origin is as well aligned as a new allocation, up to this, so that kernels can load vectors.
constexpr long VectorBytes = 16;

} // namespace

Buffer::~Buffer() {
  awaitProgram({});
}

std::byte *Buffer::enter(Lane &lane, Position position, Span needed, Span replaced) {
  // An empty array still gets an address, since the body may test its pointer.
  needed = hull(needed, {0, 1});
  needed.first &= -VectorBytes;
  std::unique_lock lock(mutex);
  awaitProgram(position);
  while (location != &lane.device || !window.contains(needed)) {
    if (users == 0)
      relocate(lane, position, hull(window, needed), replaced);
    else
      isUnused.wait(lock);
  }
  ++users;
  return origin();
}

void Buffer::relocate(Lane &lane, Position position, Span needed, Span replaced) {
  SpanSet kept = filled;
  kept.erase(replaced);
  lost.forEachIn(Everything, [&](Span span) { kept.erase(span); });
  programsLane.reset();
  if (kept.empty()) {
    memory.reset();
    location = nullptr;
  }

  Memory newMemory = lane.allocate(needed.size(), name);
  std::byte *newOrigin = static_cast<std::byte *>(newMemory.get()) - needed.first;
  try {
    SpanSet nonzero = kept;
    nonzero.insert(replaced);
    nonzero.forEachGap(needed,
                       [&](Span gap) { lane.queue->zero(newOrigin + gap.first, gap.size()); });
    kept.forEachIn(Everything, [&](Span span) {
      if (location == &lane.device)
        lane.queue->copy(newOrigin + span.first, origin() + span.first, span.size());
      else
        migrate(lane, position, newOrigin, span);
    });
    // Other queues may use it next.
    lane.queue->wait();
  } catch (const DeviceError &) {
    lane.abandon();
    throw;
  }
  memory = std::move(newMemory);
  window = needed;
  location = &lane.device;
}

void Buffer::migrate(Lane &lane, Position position, std::byte *newOrigin, Span span) {
  auto staging = std::make_unique_for_overwrite<std::byte[]>(
      std::min<std::size_t>(span.size(), MigrationBytes));
  Device &from = *location;
  for (; !span.empty(); span.first += MigrationBytes) {
    Layout part = {std::min<std::size_t>(span.size(), MigrationBytes), {}};
    Time start = now();
    BorrowedLane source;
    try {
      source = borrowLane(from);
      source->queue->download(staging.get(), origin() + span.first, part);
    } catch (const DeviceError &error) {
      if (source)
        source->abandon();
      loseToDevice(position, span, error);
      return;
    }
    Time middle = now();
    record({Activity::Download,
            name,
            from.target,
            position,
            {start, middle},
            part.runBytes,
            from.ordinal});
    lane.queue->upload(newOrigin + span.first, staging.get(), part);
    record({Activity::Upload,
            name,
            lane.device.target,
            position,
            {middle, now()},
            part.runBytes,
            lane.device.ordinal});
  }
}

void Buffer::pin(Device &device, Span addresses) {
  std::lock_guard lock(mutex);
  if (pinnedAddresses.contains(addresses))
    return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (Pin held = device.pin(reinterpret_cast<void *>(addresses.first), addresses.size())) {
    pins.push_back(std::move(held));
    pinnedAddresses.insert(addresses);
  }
}

Buffer::Exposure Buffer::expose(Position position) {
  std::lock_guard lock(mutex);
  if (!location)
    return {};
  try {
    if (!programsLane)
      programsLane = borrowLane(*location);
    filled.insert(window);
    return {origin(), programsLane->queue->stream(), location};
  } catch (const DeviceError &error) {
    stop(position, text("cannot make a stream for ", subject, ": ", error.what()));
  }
}

void Buffer::awaitProgram(Position position) {
  if (!programsLane)
    return;
  try {
    programsLane->queue->wait();
  } catch (const DeviceError &error) {
    programsLane->isAbandoned = true;
    programsLane.reset();
    loseToDevice(position, window, error);
  }
}

void Buffer::loseToDevice(Position position, Span span, const DeviceError &error) {
  markLost(span, text("was lost with its device: ", error.what(),
                      position.file ? " at " + spell(position) : ""));
}

void Buffer::markLost(Span span, std::string how) {
  if (!filled.overlaps(span))
    return;
  filled.forEachIn(span, [&](Span part) { lost.insert(part); });
  howLost = std::move(how);
  isDamaged = true;
}

void Buffer::lose(Span span, std::string how) {
  std::lock_guard lock(mutex);
  markLost(span, std::move(how));
}

void Buffer::restore(Span span) {
  if (!isDamaged)
    return;
  std::lock_guard lock(mutex);
  lost.erase(span);
  isDamaged = !lost.empty();
}

void Buffer::requireIntact(Position position, Span span) {
  if (!isDamaged)
    return;
  std::lock_guard lock(mutex);
  if (lost.overlaps(span))
    stop(position, text("the only copy of ", subject, " ", howLost));
}

} // namespace hmpprt
