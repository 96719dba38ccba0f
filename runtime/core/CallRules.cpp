#include "core/CallRules.h"

#include "core/TransferRules.h"

#include <utility>

namespace hmpprt {
namespace {

/// Whether the call's own value becomes the slot's.
bool takesActual(const Argument &argument, const Clauses &clauses) {
  const Slot &slot = *argument.slot;
  Motion motion = argument.motionAt(clauses, false);
  bool hasValue = !slot.state.scalar.empty() || slot.state.isScalarInBuffer;
  return motion.isAutomatic() || (motion.upload == Motion::Upload::Once && !hasValue) ||
         slot.contents.owesAnything();
}

/// The rules for one array at one call.
class ArrayCall {
public:
  ArrayCall(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, const Extent &extent,
            Motion &motion)
      : plan(plan), argument(argument), state(argument.slot->state),
        contents(argument.slot->contents), clauses(clauses), position(clauses.position),
        extent(extent), motion(motion), isAutomatic(motion.isAutomatic()) {}

  void pass() {
    bool isSameArray = std::exchange(state.latestAddress, plan.host) == plan.host;
    Size bytes = findSize();
    // The body may test the pointer.
    bool isOptional = extent.hasFootprint && extent.owned.empty() && !contents.wasUploaded();
    if (!plan.host && (isAutomatic || (isOptional && contents.unstored().empty()))) {
      state.exists = true;
      state.latestBytes = 0;
      state.latestFootprint.reset();
      return;
    }
    if (argument.parameter.uses == 0 || (!bytes && !extent.hasFootprint))
      return bypass(bytes);

    if (bytes)
      coverSize(*bytes);
    else
      coverFootprint(isSameArray);
    plan.read = extent.read & plan.extent;
    plan.written = extent.written & plan.extent;
    plan.filled = extent.filled & plan.written;
    if (!plan.written.empty())
      plan.returned = bytes ? plan.extent : plan.written;
    if (!isAutomatic && !plan.read.empty() && plan.filled.empty())
      checkOldValues(bytes);

    motion.section = argument.sectionOf(clauses, bytes, &extent.shape);
    argument.reserve(plan, position,
                     motion.section ? hull(plan.extent, motion.section->span) : plan.extent);
    if (bytes)
      plan.window = hull(plan.window, firstBytes(extent.declared.value_or(0)));
    if (motion.isPinned && plan.host)
      plan.pinned = plan.extent & motion.owned;
    contents.planCall(plan, motion);
    noteResult(bytes, isSameArray);
  }

private:
  Size findSize() {
    // The rules of tables have stated it by now, if there is one.
    if (clauses.statedBytes || argument.parameter.table)
      return clauses.statedBytes;
    bool isLoadRelevant = !isAutomatic || plan.host == state.loadedAddress;
    Size stated = firstOf(state.allocatedBytes, isLoadRelevant ? state.statedBytes : Size());
    Size declared = extent.declared;
    if (!declared)
      return stated ? stated : guessSize();
    if (!stated)
      return declared;

    if (!argument.constantBytes(position)) {
      if (!isAutomatic && long(*declared) > contents.window().end && *declared > *stated)
        argument.stopTooSmall(position, *stated, *declared);
      return declared;
    }
    // A constant in a declarator may be only a bound, as in `f(int n, float a[MAX])`.
    if (*stated < *declared && (argument.parameter.uses & HMPPRT_OVERWRITTEN))
      argument.stopTooSmall(position, *stated, *declared);
    if (*stated < *declared && extent.owned.end <= long(*stated) &&
        !std::exchange(argument.hasWarnedOfSize, true))
      warn(position, text(argument.subject, " is declared with ", argument.elements(*declared),
                          ", but only the stated ", argument.elements(*stated), " are moved"));
    return stated;
  }

  /// Where no directive and no declarator gives one. None means the footprint, if there is one.
  Size guessSize() const {
    Size earlier = isAutomatic ? Size() : state.latestBytes;
    if (!extent.hasFootprint)
      return firstOf(clauses.inferredBytes, earlier);
    return earlier ? Size(std::max<long>(*earlier, extent.owned.end)) : Size();
  }

  /// The host's array stays the only copy.
  void bypass(Size bytes) {
    passOnHost(plan, extent);
    plan.isSized = argument.parameter.uses == 0;
    if (!isAutomatic && plan.isSized)
      return;
    state.exists = true;
    state.latestBytes = bytes;
    state.latestFootprint.reset();
    contents.owe(plan.host, Everything);
  }

  void coverSize(std::size_t bytes) {
    plan.extent = firstBytes(bytes);
    if (plan.extent.contains(extent.owned))
      return;
    if (extent.owned.end > plan.extent.end)
      argument.stopTooSmall(position, bytes, extent.owned.end);
    // A declarator does not say that nothing lies below the pointer.
    bool isStated = clauses.statedBytes || state.statedBytes;
    if (isStated || (!isAutomatic && contents.wasUploaded() && !contents.owesAnything() &&
                     !contents.window().contains(extent.owned)))
      stop(position, text(argument.subject, " has ", argument.elements(bytes),
                          " from its address on, but element ",
                          extent.owned.first / plan.elementBytes, " is used here"));
    plan.extent = hull(plan.extent, extent.owned);
  }

  void coverFootprint(bool isSameArray) {
    plan.extent = extent.touched();
    motion.owned = extent.owned;
    // After an upload the host's values count, as they would if the array had a size.
    motion.returnsEarlierResults = !isAutomatic && (argument.parameter.uses & HMPPRT_WRITTEN);
    if (clauses.inferredBytes) {
      motion.owned = hull(firstBytes(*clauses.inferredBytes), extent.owned);
      plan.extent = plan.extent & motion.owned;
    }
    // A later call that relies on this one's upload may touch more of the array.
    if (isAutomatic && (!isSameArray || !contents.buffer())) {
      contents.noteReplaced();
      if (clauses.section.empty())
        contents.owe(plan.host, Everything);
    }
    // Only a copy of what was there can tell later which elements are safe to store.
    if (motion.upload == Motion::Upload::Never && !motion.owned.contains(plan.extent) &&
        !contents.buffer())
      motion.upload = Motion::Upload::Once;
  }

  void checkOldValues(Size bytes) {
    if (argument.slot->wasUploadDiscarded && !state.exists && motion.upload != Motion::Upload::Once)
      argument.stopDiscarded(position);
    // The load took its size from variables that have changed since.
    bool outgrowsLoad = bytes && plan.host && plan.host == state.loadedAddress &&
                        !state.statedBytes && long(*bytes) > contents.window().end &&
                        state.loadedBytes > 0 && !contents.owesAnything();
    if (outgrowsLoad && !std::exchange(argument.hasWarnedOfSize, true))
      warn(position,
           text(argument.subject, " has ", argument.elements(*bytes), " here, but only ",
                argument.elements(state.loadedBytes), " were loaded; the rest read as zero"));
  }

  void noteResult(Size bytes, bool isSameArray) {
    if (!isAutomatic && plan.buffer)
      planScalarUpload(plan, state);
    if (isAutomatic || !plan.written.empty() || !plan.uploads.empty()) {
      state.scalar.clear();
      state.isScalarInBuffer = true;
    }
    if (extent.shape.rank > 0 && !state.statedBytes)
      state.shape = extent.shape;
    // A buffer that the user manages is stored whole, even after a call that used a part of it.
    std::size_t wholeBytes = state.statedBytes.value_or(
        std::max(plan.host == state.loadedAddress ? state.loadedBytes : 0,
                 isSameArray ? argument.slot->resultBytes() : 0));
    state.latestBytes = isAutomatic || !bytes ? bytes : std::max(*bytes, wholeBytes);
    state.latestFootprint = bytes ? std::nullopt : std::optional(plan.written);
    state.noteSize(plan.host, std::max(plan.extent.end, 0L), /*isWhole=*/isAutomatic);
  }

  ArgumentPlan &plan;
  Argument &argument;
  Slot::State &state;
  Contents &contents;
  const Clauses &clauses;
  Position position;
  const Extent &extent;
  Motion &motion;
  const bool isAutomatic;
};

} // namespace

bool needsScalarFromBuffer(const Argument &argument, const Clauses &clauses) {
  const Slot::State &state = argument.slot->state;
  return state.isScalarInBuffer && state.scalar.empty() && !takesActual(argument, clauses);
}

void passScalar(ArgumentPlan &plan, Argument &argument, const Clauses &clauses,
                const void *actual) {
  Slot &slot = *argument.slot;
  std::vector<std::byte> &kept = slot.state.scalar;
  const std::byte *passed = asBytes(actual);
  if (takesActual(argument, clauses)) {
    kept.assign(passed, passed + plan.elementBytes);
    slot.state.isScalarInBuffer = false;
    slot.state.exists = true;
    slot.contents.noteReplaced();
    plan.isAutomatic = true;
  }
  if (!kept.empty()) {
    plan.scalar = kept;
    plan.scalar.resize(plan.elementBytes);
  } else if (!argument.resident) {
    plan.scalar.assign(passed, passed + plan.elementBytes);
  } else if (slot.wasUploadDiscarded && !slot.state.exists) {
    argument.stopDiscarded(clauses.position);
  } else {
    plan.scalar.resize(plan.elementBytes);
  }
}

void passArray(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, const Extent &extent,
               Motion &motion) {
  ArrayCall(plan, argument, clauses, extent, motion).pass();
}

void passOnHost(ArgumentPlan &plan, const Extent &extent) {
  plan.extent = extent.declared ? hull(firstBytes(*extent.declared), extent.owned) : Everything;
  plan.read = extent.read & plan.extent;
  plan.written = extent.written & plan.extent;
}

void decline(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, const Extent &extent) {
  Slot &slot = *argument.slot;
  passOnHost(plan, extent);
  if (!plan.host)
    return;
  bool isAutomatic = argument.motionAt(clauses, false).isAutomatic();
  bool isSameArray = std::exchange(slot.state.latestAddress, plan.host) == plan.host;
  if (isAutomatic && !isSameArray)
    slot.contents.noteReplaced();
  if (!slot.contents.noteHostRun(plan.host, plan.read, plan.written, isAutomatic))
    warnOfStaleHost(argument, clauses.position);
  if (!isAutomatic && plan.written.empty())
    return;
  slot.state.exists = true;
  slot.state.scalar.clear();
  Size bytes = firstOf(clauses.statedBytes, extent.declared);
  if (!slot.state.latestBytes || (isAutomatic && slot.contents.unstored().empty()))
    slot.state.latestBytes = bytes;
}

void warnOfStaleHost(Argument &argument, Position position) {
  if (!std::exchange(argument.hasWarnedOfStaleHost, true))
    warn(position, text("cond is false, so the original function reads the host's copy of ",
                        argument.subject, ", which is older than the device's"));
}

} // namespace hmpprt
