#include "opencl/Buffers.h"

#include "core/Span.h"

namespace hmpprt::opencl {
namespace {

/// A buffer starts in the middle of its range. The first range is that of the null pointer.
constexpr long RangeBytes = 1L << 42;
constexpr std::size_t MostEntries = Everything.end / RangeBytes - 2;

long startOf(std::size_t entry) {
  return static_cast<long>(entry + 1) * RangeBytes;
}

std::size_t entryAt(const void *address) {
  return (numberOf(address) + RangeBytes / 2) / RangeBytes - 1;
}

} // namespace

Buffers::Place Buffers::Turn::find(const void *address) const {
  const std::size_t number = entryAt(address);
  if (number == SIZE_MAX)
    return {nullptr, numberOf(address)};
  if (number >= buffers.entries.size() || !buffers.entries[number].buffer)
    throw DeviceError("an address lies in none of the device's buffers");
  Entry &entry = buffers.entries[number];
  if (entry.lastUser && entry.lastUser != queue) {
    EventId marker = nullptr;
    api().clEnqueueMarkerWithWaitList(entry.lastUser.get(), 0U, nullptr, &marker);
    const Owned<EventId> owner(marker);
    api().clFlush(entry.lastUser.get());
    api().clEnqueueBarrierWithWaitList(queue.get(), 1U, &marker, nullptr);
  }
  entry.lastUser = queue;
  return {entry.buffer.get(), numberOf(address) - startOf(number)};
}

void *Buffers::obtain(std::size_t bytes) {
  Status status = Success;
  // A kernel may read the whole of a vector that starts in the buffer.
  Owned<Mem> buffer(
      api().clCreateBuffer.unchecked(context, ReadWrite, (bytes + 15) / 16 * 16, nullptr, &status));
  for (Status full : {AllocationFailure, OutOfResources, OutOfHostMemory, InvalidBufferSize})
    if (status == full)
      return nullptr;
  check(status, "clCreateBuffer");

  const std::lock_guard lock(mutex);
  if (freeEntries.empty()) {
    if (entries.size() == MostEntries)
      return nullptr;
    freeEntries.push_back(entries.size());
    entries.emplace_back();
  }
  const std::size_t number = freeEntries.back();
  freeEntries.pop_back();
  entries[number].buffer = std::move(buffer);
  return reinterpret_cast<void *>(startOf(number));
}

void Buffers::giveBack(void *address) {
  const std::lock_guard lock(mutex);
  entries[entryAt(address)] = {};
  freeEntries.push_back(entryAt(address));
}

} // namespace hmpprt::opencl
