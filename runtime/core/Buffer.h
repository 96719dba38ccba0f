#pragma once

#include "core/Hazards.h"
#include "core/Lane.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace hmpprt {

/// Bytes that read as zero until they are written, counted from an origin in both directions. They
/// lie on one device at a time; growing and moving keep them. Operations on different parts may use
/// a buffer at once.
class Buffer {
public:
  /// `subject` is how messages speak of it.
  Buffer(const char *name, std::string subject) : name(name), subject(std::move(subject)) {}
  ~Buffer();

  /// Makes it hold `window` on the lane's device, and keeps it there until `leave`. Gives the
  /// origin's address. `replaced` need not be kept or cleared. Enter several in the order of their
  /// addresses. Throws only if the lane's device fails: what another cannot give back is lost.
  std::byte *enter(Lane &lane, Position position, Span window, Span replaced);

  /// `forEachWritten(note)` calls `note` with each span that now holds data.
  template <class ForEachWritten> void leave(ForEachWritten forEachWritten) {
    std::lock_guard lock(mutex);
    forEachWritten([&](Span span) { filled.insert(span); });
    if (--users == 0)
      isUnused.notify_all();
  }

  /// Null if it has no memory yet.
  Device *device() const { return location; }

  /// Page-locks these host addresses for as long as the buffer lasts.
  void pin(Device &device, Span addresses);

  struct Exposure {
    std::byte *origin;
    void *stream;
    Device *device;
  };
  /// Hands the memory to the program's own code, whose work later operations wait for.
  Exposure expose(Position position);

  bool hasLosses() const { return isDamaged; }
  /// `how` completes "the only copy of ... ".
  void lose(Span span, std::string how);
  void restore(Span span);
  /// Stops the program if any of it is lost.
  void requireIntact(Position position, Span span);

  const char *const name;
  const std::string subject;
  Hazards hazards; ///< The scheduler's.

private:
  std::byte *origin() const { return static_cast<std::byte *>(memory.get()) - window.first; }
  void relocate(Lane &lane, Position position, Span needed, Span replaced);
  void migrate(Lane &lane, Position position, std::byte *newOrigin, Span span);
  void awaitProgram(Position position);
  void markLost(Span span, std::string how);
  void loseToDevice(Position position, Span span, const DeviceError &error);

  std::mutex mutex;
  std::condition_variable isUnused;
  int users = 0;
  std::atomic<Device *> location = nullptr;
  Memory memory;
  Span window;
  SpanSet filled; ///< The rest is zero.
  SpanSet lost;
  std::atomic<bool> isDamaged = false;
  std::string howLost;
  SpanSet pinnedAddresses;
  std::vector<Pin> pins;
  BorrowedLane programsLane; ///< Once it is exposed.
};

} // namespace hmpprt
