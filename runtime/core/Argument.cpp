#include "core/Argument.h"

#include "core/Workspace.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace hmpprt {
namespace {

template <class Value, class... Rest>
std::optional<Value> firstOf(const std::optional<Value> &first, const Rest &...rest) {
  if constexpr (sizeof...(rest) > 0)
    return first ? first : firstOf<Value>(rest...);
  else
    return first;
}

std::vector<std::byte> capture(const void *address, std::size_t bytes) {
  const auto *begin = static_cast<const std::byte *>(address);
  return {begin, begin + bytes};
}

} // namespace

std::string Argument::subject() const {
  return text("'", parameter.name, "' of ", describe(codelet));
}

std::string Argument::elements(std::size_t bytes) const {
  return text(bytes / parameter.element_bytes, " elements");
}

std::string Argument::unknownSize() const {
  return text("the size of ", subject(), " is not known yet; add args[", parameter.name,
              "].size={...} here or on an allocate");
}

void Argument::stopTooSmall(Position position, std::size_t given, std::size_t needed) const {
  stop(position, text(subject(), " was given a size of ", elements(given), ", but ",
                      elements(needed), " are needed here"));
}

void Argument::stopReleased(Position position) const {
  stop(position, text(subject(), " is read here, but the release at ", spell(*releasedAt),
                      " discarded its value"));
}

void Argument::remember(const Clauses &clauses) {
  if (clauses.statedAddress) {
    state.statedAddress = clauses.statedAddress;
    state.latestAddress = clauses.statedAddress;
    state.wasCalledSinceAddress = false;
  }
}

std::optional<void *> Argument::addressToLoad(const Clauses &clauses) const {
  // An `addr` speaks for the next call. Later calls may pass other memory, which their text tells.
  if (state.wasCalledSinceAddress && clauses.inferredAddress)
    return clauses.inferredAddress;
  return firstOf(state.statedAddress, clauses.inferredAddress, state.latestAddress);
}

/// The callsite may yet give the size, or else the original function runs on the host's array.
void Argument::leaveLoadToCall(Position position, void *host) {
  if (!std::exchange(hasWarnedOfLateLoad, true))
    warn(position, text(unknownSize(), "; until then the callsite reads the host's array"));
  state.latestAddress = host;
  state.bypassedAt = host;
}

hmpprt_io Argument::ioAt(const Clauses &clauses) const {
  for (hmpprt_io io : {clauses.io, state.io, parameter.io})
    if (io != HMPPRT_IO_UNSET)
      return io;
  return HMPPRT_IO_INOUT;
}

bool Argument::movesAtCall(const Clauses &clauses) const {
  if (isHidden)
    return true;
  if (ioAt(clauses) == HMPPRT_IO_NONE)
    return false;
  for (hmpprt_transfer transfer : {clauses.transfer, state.transfer, parameter.transfer})
    if (transfer != HMPPRT_TRANSFER_UNSET)
      return transfer == HMPPRT_TRANSFER_ATCALL;
  return true;
}

Argument::Size Argument::constantBytes(Position position) const {
  if (parameter.constant_elements == HMPPRT_UNKNOWN_SIZE)
    return std::nullopt;
  return bytesOf(position, parameter, parameter.constant_elements);
}

ArrayPlan Argument::reserve(Position position, void *host, std::size_t bytes,
                            std::size_t capacity) {
  if (state.allocatedBytes && bytes > *state.allocatedBytes)
    stopTooSmall(position, *state.allocatedBytes, bytes);
  capacity = std::max(bytes, capacity);
  state.exists = true;
  state.capacity = std::max(state.capacity, capacity);
  return {slot, parameter.name, host, bytes, capacity};
}

ArrayPlan Argument::planTransfer(Position position, std::optional<void *> host, Size bytes) {
  if (!bytes)
    stop(position, unknownSize());
  if (*bytes > 0 && !host.value_or(nullptr))
    stop(position, text("the host address of ", subject(), " is null or not known yet; add args[",
                        parameter.name, "].addr=\"...\""));
  return reserve(position, host.value_or(nullptr), *bytes, constantBytes(position).value_or(0));
}

std::optional<ArrayPlan> Argument::acquire(const Clauses &clauses) {
  remember(clauses);
  if (clauses.io != HMPPRT_IO_UNSET)
    state.io = clauses.io;
  if (clauses.transfer != HMPPRT_TRANSFER_UNSET)
    state.transfer = clauses.transfer;
  if (clauses.statedBytes) {
    state.allocatedBytes = clauses.statedBytes;
    state.statedBytes = clauses.statedBytes;
    state.latestBytes = clauses.statedBytes;
  }
  return std::nullopt;
}

std::optional<ArrayPlan> Argument::allocate(const Clauses &clauses) {
  acquire(clauses);
  state.exists = true;
  // An inferred size is not used: its variables may not be set yet.
  Size constant = constantBytes(clauses.position);
  Size bytes = firstOf(state.allocatedBytes, constant);
  if (!parameter.is_array || !bytes)
    return std::nullopt;
  return reserve(clauses.position, nullptr, *bytes, constant.value_or(0));
}

std::optional<ArrayPlan> Argument::load(const Clauses &clauses) {
  remember(clauses);
  if (clauses.statedBytes)
    state.statedBytes = clauses.statedBytes;
  if (!clauses.isMoved)
    return std::nullopt;

  std::optional<void *> host = addressToLoad(clauses);
  if (!parameter.is_array) {
    if (host.value_or(nullptr))
      state.scalar = capture(*host, parameter.element_bytes);
    else if (clauses.isMovedByName)
      stop(clauses.position, text("the value of ", subject(), " is not known here; add args[",
                                  parameter.name, "].addr=\"&...\""));
    return std::nullopt;
  }

  // The size that a load stated for one array says nothing of another.
  bool isOtherArray = state.loadedAddress && host != state.loadedAddress;
  if (isOtherArray && !clauses.statedBytes && clauses.inferredBytes)
    state.statedBytes = state.allocatedBytes;
  Size bytes = firstOf(state.statedBytes, clauses.inferredBytes, constantBytes(clauses.position),
                       state.latestBytes);
  if (!bytes && host.value_or(nullptr)) {
    leaveLoadToCall(clauses.position, *host);
    return std::nullopt;
  }
  ArrayPlan plan = planTransfer(clauses.position, host, bytes);
  plan.uploads = true;
  state.latestAddress = host;
  state.latestBytes = bytes;
  state.loadedAddress = plan.host;
  state.loadedBytes = plan.bytes;
  state.wasUploaded = true;
  state.bypassedAt = nullptr;
  return plan;
}

void Argument::storeScalar(const Clauses &clauses) {
  void *host = firstOf(state.statedAddress, clauses.inferredAddress).value_or(nullptr);
  if (!clauses.isMovedByName || !host || state.scalar.empty())
    return;
  // No call changes a scalar, so the variable may well be a constant.
  if (std::memcmp(host, state.scalar.data(), state.scalar.size()) != 0)
    std::memcpy(host, state.scalar.data(), state.scalar.size());
}

std::optional<ArrayPlan> Argument::store(const Clauses &clauses) {
  remember(clauses);
  if (!parameter.is_array) {
    storeScalar(clauses);
    return std::nullopt;
  }
  if (!clauses.isMovedByName && !(clauses.isMoved && (parameter.uses & HMPPRT_WRITTEN)))
    return std::nullopt;
  if (releasedAt && !state.exists)
    stopReleased(clauses.position);

  auto host = firstOf(state.latestAddress, clauses.inferredAddress);
  if (state.bypassedAt && host == state.bypassedAt)
    return std::nullopt;
  Size bytes = firstOf(clauses.statedBytes, state.latestBytes, clauses.inferredBytes,
                       constantBytes(clauses.position));
  ArrayPlan plan = planTransfer(clauses.position, host, bytes);
  if (state.bypassedAt) {
    std::memmove(plan.host, state.bypassedAt, plan.bytes);
    return std::nullopt;
  }
  plan.downloads = true;
  return plan;
}

ArgumentPlan Argument::passScalar(const Clauses &clauses, void *actual) {
  remember(clauses);
  state.wasCalledSinceAddress = !clauses.statedAddress;
  std::vector<std::byte> passed = capture(actual, parameter.element_bytes);
  if (movesAtCall(clauses) && !clauses.isPreloaded)
    state.scalar = passed;
  ArgumentPlan plan{.array = {.name = parameter.name},
                    .scalar = state.scalar.empty() ? passed : state.scalar};
  if (isHidden) {
    // An array argument may point at a file-scope variable.
    plan.isAutomatic = true;
    plan.array.host = actual;
    plan.array.bytes = parameter.element_bytes;
  }
  return plan;
}

Argument::Size Argument::sizeAtCall(const Clauses &clauses, void *host, Size declared,
                                    bool isAutomatic) {
  if (clauses.statedBytes)
    return clauses.statedBytes;
  bool isLoadRelevant = !isAutomatic || host == state.loadedAddress;
  Size stated = firstOf(state.allocatedBytes, isLoadRelevant ? state.statedBytes : Size());
  if (!declared)
    return firstOf(stated, clauses.inferredBytes, isAutomatic ? Size() : state.latestBytes);
  if (!stated)
    return declared;

  if (!constantBytes(clauses.position)) {
    if (!isAutomatic && *declared > state.capacity && *declared > *stated)
      stopTooSmall(clauses.position, *stated, *declared);
    return declared;
  }
  // A constant in a declarator may be only a bound, as in `f(int n, float a[MAX])`.
  if (*stated < *declared && (parameter.uses & HMPPRT_OVERWRITTEN))
    stopTooSmall(clauses.position, *stated, *declared);
  if (*stated < *declared && !std::exchange(hasWarnedOfSize, true))
    warn(clauses.position, text(subject(), " is declared with ", elements(*declared),
                                ", but only the stated ", elements(*stated), " are moved"));
  return stated;
}

ArgumentPlan Argument::passArray(const Clauses &clauses, void *actual, Size declared,
                                 bool isAsynchronous) {
  remember(clauses);
  state.wasCalledSinceAddress = !clauses.statedAddress;
  void *host = clauses.statedAddress.value_or(actual);
  state.latestAddress = host;
  bool moves = movesAtCall(clauses);
  bool isAutomatic = (moves && !clauses.isPreloaded) || state.bypassedAt;
  Size bytes = sizeAtCall(clauses, host, declared, isAutomatic);

  ArgumentPlan plan{.array = {.name = parameter.name, .host = host}};
  if (isAutomatic && !host) {
    state.exists = true;
    state.latestBytes = 0;
    return plan;
  }
  if (parameter.uses == 0 || !bytes) {
    plan.isSized = parameter.uses == 0;
    if (isAutomatic || !plan.isSized) {
      state.exists = true;
      state.bypassedAt = host;
      state.latestBytes = bytes;
    }
    return plan;
  }

  plan.hasBuffer = true;
  plan.isAutomatic = isAutomatic;
  plan.isRead = parameter.uses & HMPPRT_READ;
  plan.isWritten = parameter.uses & (HMPPRT_WRITTEN | HMPPRT_OVERWRITTEN);
  plan.isOverwritten = (parameter.uses & HMPPRT_OVERWRITTEN) && declared >= bytes;
  bool readsOldValues = plan.isRead && !(parameter.uses & HMPPRT_OVERWRITTEN);
  if (!isAutomatic && readsOldValues && wasUploadReleased && !state.exists)
    stopReleased(clauses.position);
  // The load took its size from variables that have changed since.
  bool outgrowsLoad =
      host && host == state.loadedAddress && !state.statedBytes && *bytes > state.capacity;
  if (!isAutomatic && readsOldValues && outgrowsLoad && !std::exchange(hasWarnedOfSize, true))
    warn(clauses.position,
         text(subject(), " has ", elements(*bytes), " here, but only ", elements(state.loadedBytes),
              " were loaded; the rest read as zero"));

  plan.array = reserve(clauses.position, host, *bytes, declared.value_or(0));
  plan.array.uploads = isAutomatic && !plan.isOverwritten;
  plan.array.downloads = moves && host && plan.isWritten && ioAt(clauses) != HMPPRT_IO_IN &&
                         (!isAsynchronous || isHidden);

  // A buffer that the user manages is stored whole, even after a call that used a part of it.
  std::size_t wholeBytes =
      state.statedBytes.value_or(host == state.loadedAddress ? state.loadedBytes : 0);
  state.latestBytes = isAutomatic ? *bytes : std::max(*bytes, wholeBytes);
  state.wasUploaded |= plan.array.uploads;
  state.bypassedAt = nullptr;
  return plan;
}

void Argument::release(Position position) {
  if (state.exists) {
    releasedAt = position;
    wasUploadReleased = state.wasUploaded;
  }
  state = {};
}

} // namespace hmpprt
