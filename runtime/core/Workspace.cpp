#include "core/Workspace.h"

#include "core/Settings.h"

#include <algorithm>

namespace hmpprt {

std::string describe(const hmpprt_codelet &codelet) {
  return text("codelet '", *codelet.label ? codelet.label : codelet.function, "'");
}

Workspace::Workspace(const hmpprt_codelet &codelet) : codelet(codelet) {
  if (!codelet.code)
    return;
  const std::string &target = settings().target;
  for (const auto &version : std::span(codelet.code->versions, codelet.code->version_count))
    if (target.empty() || target == nameOf(version.target))
      versions.push_back(&version);
}

/// Repeats `step` on each version until one succeeds, so it must leave the host's data alone.
template <class Step> void Workspace::withFallback(Position position, Step step) {
  if (versions.empty())
    stop(position, text(settings().fallbackBan(), ", but ", describe(codelet),
                        " was built with no such version"));
  while (true) {
    try {
      if (!device)
        device = openDevice(*versions[current]);
      step();
      return;
    } catch (const DeviceError &error) {
      fallBack(position, error);
    }
  }
}

void Workspace::fallBack(Position position, const DeviceError &error) {
  std::string failure = text(describe(codelet), " cannot run on ",
                             nameOf(versions[current]->target), ": ", error.what());
  if (settings().forbidsFallback)
    stop(position, text(failure, "; ", settings().fallbackBan(), " forbids a fallback"));
  if (++current == versions.size())
    stop(position, failure);

  std::string message = text(failure, "; fallback to ", nameOf(versions[current]->target));
  if (hasWarned || dynamic_cast<const DeviceAbsent *>(&error)) {
    log(position, message);
  } else {
    warn(position, message);
    hasWarned = true;
  }

  lastFailure = text(error.what(), " at ", spell(position));
  dropDevice();
  for (auto &[slot, buffer] : buffers) {
    buffer.lostBegin = 0;
    buffer.lostEnd = buffer.filledBytes;
  }
}

void Workspace::dropDevice() {
  for (auto &[slot, buffer] : buffers)
    buffer.allocation = {};
  scratch.clear();
  device.reset();
}

void Workspace::acquire(Position position) {
  withFallback(position, [] {});
}

void Workspace::release() {
  dropDevice();
  buffers.clear();
  current = 0;
}

/// Makes the buffer large enough, and uploads if the plan says so.
void Workspace::prepare(Position position, const ArrayPlan &array) {
  Buffer &buffer = buffers[array.slot];
  // An empty array still gets an address, since the body may test its pointer.
  std::size_t capacity = std::max<std::size_t>(array.capacity, 1);
  if (buffer.allocation.bytes < capacity) {
    std::size_t keptBytes = std::min(buffer.filledBytes, buffer.allocation.bytes);
    if (array.uploads && array.bytes >= keptBytes)
      keptBytes = 0;
    if (keptBytes == 0)
      buffer.allocation = {};
    bool isReplaced = array.uploads && array.bytes == capacity;
    Memory memory =
        device->allocate(capacity, isReplaced ? Contents::Undefined : Contents::Zero, array.name);
    if (keptBytes > 0)
      device->copy(memory.get(), buffer.allocation.memory.get(), keptBytes);
    buffer.allocation = {std::move(memory), capacity};
  }
  if (!array.uploads || array.bytes == 0)
    return;
  Time start = now();
  device->upload(buffer.allocation.memory.get(), array.host, array.bytes);
  record({Activity::Upload,
          array.name,
          versions[current]->target,
          position,
          {start, now()},
          array.bytes});
  buffer.filledBytes = std::max(buffer.filledBytes, array.bytes);
  buffer.lostBegin = std::max(buffer.lostBegin, array.bytes);
}

void Workspace::requireIntact(Position position, const ArrayPlan &array) {
  const Buffer &buffer = buffers[array.slot];
  if (buffer.lostBegin < std::min(buffer.lostEnd, array.bytes))
    stop(position, text("the only copy of '", array.name, "' of ", describe(codelet),
                        " was lost with its device: ", lastFailure));
}

void Workspace::download(Position position, const ArrayPlan &array) {
  if (!array.downloads || array.bytes == 0)
    return;
  requireIntact(position, array);
  Time start = now();
  try {
    device->download(array.host, buffers[array.slot].allocation.memory.get(), array.bytes);
  } catch (const DeviceError &error) {
    // Part of the host's copy may be overwritten, so nothing can be repeated.
    stop(position,
         text("cannot download '", array.name, "' of ", describe(codelet), ": ", error.what()));
  }
  record({Activity::Download,
          array.name,
          versions[current]->target,
          position,
          {start, now()},
          array.bytes});
}

void Workspace::transfer(Position position, const std::vector<ArrayPlan> &arrays) {
  withFallback(position, [&] {
    for (const ArrayPlan &array : arrays)
      prepare(position, array);
  });
  for (const ArrayPlan &array : arrays)
    download(position, array);
}

void Workspace::run(Position position, CallPlan &plan) {
  std::size_t count = plan.arguments.size();
  std::vector<void *> addresses(count);
  std::vector<std::size_t> sizes(count);
  for (std::size_t i = 0; i < count; ++i) {
    ArgumentPlan &argument = plan.arguments[i];
    // Only a null test can be made of an array that has no buffer.
    addresses[i] = argument.array.host;
    if (argument.hasBuffer) {
      prepare(position, argument.array);
      if (argument.isRead && !argument.isOverwritten)
        requireIntact(position, argument.array);
      addresses[i] = buffers[argument.array.slot].allocation.memory.get();
      sizes[i] = argument.array.capacity;
    }
  }
  hmpprt_run(*device, *versions[current], scratch, sizes)
      .execute(*plan.codelet, plan.values(addresses).data(), plan.result);
}

void Workspace::call(Position position, CallPlan &plan) {
  withFallback(position, [&] { run(position, plan); });
  for (const ArgumentPlan &argument : plan.arguments) {
    if (!argument.hasBuffer || !argument.isWritten)
      continue;
    Buffer &buffer = buffers[argument.array.slot];
    buffer.filledBytes = std::max(buffer.filledBytes, argument.array.capacity);
    if (argument.isOverwritten)
      buffer.lostBegin = std::max(buffer.lostBegin, argument.array.bytes);
    download(position, argument.array);
  }
}

} // namespace hmpprt
