#include "core/TransferRules.h"

#include "core/Fringe.h"

#include <cstring>
#include <utility>

namespace hmpprt {
namespace {

void requireAddress(const ArgumentPlan &plan, const Argument &argument, Position position,
                    Span span) {
  if (!span.empty() && !plan.host)
    stop(position, text("the host address of ", argument.subject,
                        " is null or not known yet; add args[", plan.name, "].addr=\"...\""));
}

void keepShape(Slot::State &state, const Clauses &clauses) {
  if (clauses.shape && (clauses.statedBytes || !state.statedBytes))
    state.shape = *clauses.shape;
}

void loadScalar(Argument &argument, const Clauses &clauses, const std::byte *host) {
  Slot &slot = *argument.slot;
  if (!host) {
    if (clauses.isListedByName)
      stop(clauses.position,
           text("the value of ", argument.subject, " is not known here; add args[",
                argument.parameter.name, "].addr=\"&...\""));
    return;
  }
  slot.state.scalar.assign(host, host + argument.parameter.element_bytes);
  slot.state.isScalarInBuffer = false;
  slot.state.exists = true;
  slot.contents.noteReplaced();
}

void storeScalar(const std::vector<std::byte> &scalar, std::byte *host) {
  // A variable that nothing has changed may well be a constant.
  if (scalar.empty() || std::memcmp(host, scalar.data(), scalar.size()) == 0)
    return;
  std::memcpy(host, scalar.data(), scalar.size());
  knownCopies().forgetHost(at(host, firstBytes(scalar.size())));
}

/// Moves what the coming call will touch, if that is known. Calls fetch the rest from the host.
void loadWithoutSize(ArgumentPlan &plan, Argument &argument, Position position,
                     const Extent &atCall) {
  Slot &slot = *argument.slot;
  slot.state.exists = true;
  slot.contents.owe(plan.host, Everything);
  if (!atCall.hasFootprint) {
    if (!std::exchange(argument.hasWarnedOfLateLoad, true))
      warn(position,
           text(argument.unknownSize(), "; until then the callsite reads the host's array"));
  } else if (isReadable(plan.host, atCall.touched(), atCall.owned)) {
    argument.reserve(plan, position, atCall.touched());
    slot.contents.planDebts(plan, atCall.touched(), atCall.owned);
    if (argument.isPinned({position}))
      plan.pinned = atCall.owned;
  }
}

Size sizeToLoad(Argument &argument, const Clauses &clauses, std::byte *host, const Extent &atCall) {
  Slot::State &state = argument.slot->state;
  Size inferred = firstOf(clauses.inferredBytes, atCall.declared);
  // The size that a load stated for one array says nothing of another.
  bool isOtherArray = state.loadedAddress && host != state.loadedAddress;
  if (isOtherArray && !clauses.statedBytes && inferred)
    state.statedBytes = state.allocatedBytes;
  return firstOf(state.statedBytes, inferred, argument.constantBytes(clauses.position),
                 atCall.hasFootprint && isOtherArray ? Size() : state.latestBytes);
}

/// Moves the section, or else all `bytes`.
Move reserveTransfer(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, Size bytes) {
  // A section may lie anywhere in the array, whatever part of it the nearest call uses.
  const Slot::State &state = argument.slot->state;
  bool mayBeLarger =
      bytes && !clauses.statedBytes && !state.statedBytes && plan.host == state.sizedAddress;
  std::optional<Move> section =
      argument.sectionOf(clauses, mayBeLarger ? std::max(*bytes, state.largestBytes) : bytes);
  if (!section && !bytes)
    stop(clauses.position, argument.unknownSize());
  Move move = section ? *section : Move(firstBytes(*bytes));
  requireAddress(plan, argument, clauses.position, move.span);
  Span whole = hull(firstBytes(bytes.value_or(0)), move.span);
  argument.reserve(plan, clauses.position, whole);
  if (argument.isPinned(clauses) && plan.host)
    plan.pinned = whole;
  return move;
}

/// With no size, the results are what calls have written.
void storeFootprints(ArgumentPlan &plan, Argument &argument, Position position) {
  Slot &slot = *argument.slot;
  if (slot.contents.hasFringesElsewhere(plan.host))
    stop(position, argument.unknownSize());
  SpanSet results = slot.contents.resultsFor(plan.host);
  results.insert(slot.state.latestFootprint.value_or(Span()));
  requireAddress(plan, argument, position, results.bounds());
  argument.reserve(plan, position, results.bounds());
  results.forEachIn(Everything, [&](Span part) { slot.contents.planStore(plan, Move(part)); });
}

} // namespace

bool isStored(const Argument &argument, const Clauses &clauses) {
  const hmpprt_parameter &parameter = argument.parameter;
  bool isResult = parameter.is_array && (parameter.uses & HMPPRT_WRITTEN);
  return clauses.isListedByName || (clauses.isListed && (isResult || argument.resident));
}

void planScalarUpload(ArgumentPlan &plan, Slot::State &state) {
  if (!state.scalar.empty() && !std::exchange(state.isScalarInBuffer, true)) {
    plan.scalar = state.scalar;
    plan.window = hull(plan.window, firstBytes(state.scalar.size()));
  }
}

void noteAcquire(Argument &argument, const Clauses &clauses) {
  Slot::State &state = argument.slot->state;
  argument.rememberProperties(clauses);
  if (!clauses.statedBytes || !argument.parameter.is_array)
    return;
  state.allocatedBytes = state.statedBytes = state.latestBytes = clauses.statedBytes;
  keepShape(state, clauses);
}

void planAllocate(ArgumentPlan &plan, Argument &argument, const Clauses &clauses) {
  Slot::State &state = argument.slot->state;
  noteAcquire(argument, clauses);
  state.exists = true;
  // An inferred size is not used, nor an inferred address: their variables may not be set yet.
  Size bytes = firstOf(state.allocatedBytes, argument.constantBytes(clauses.position),
                       argument.resident ? clauses.inferredBytes : Size());
  if (!argument.parameter.is_array || !bytes)
    return;
  auto host = argument.resident ? argument.addressToLoad(clauses) : argument.statedAddress();
  argument.introduce(plan, host.value_or(nullptr));
  argument.reserve(plan, clauses.position, firstBytes(*bytes));
  if (argument.isPinned(clauses) && plan.host)
    plan.pinned = firstBytes(*bytes);
}

void planLoad(ArgumentPlan &plan, Argument &argument, const Clauses &clauses,
              const Extent &atCall) {
  Slot::State &state = argument.slot->state;
  argument.rememberAddress(clauses);
  if (clauses.statedBytes && argument.parameter.is_array)
    state.statedBytes = clauses.statedBytes;
  if (!clauses.isListed)
    return;
  argument.introduce(plan, argument.addressToLoad(clauses).value_or(nullptr));
  if (!argument.parameter.is_array)
    return loadScalar(argument, clauses, plan.host);

  Size bytes = sizeToLoad(argument, clauses, plan.host, atCall);
  state.latestAddress = plan.host;
  state.latestBytes = bytes;
  if (bytes || clauses.section.empty())
    state.latestFootprint.reset();
  state.scalar.clear();
  state.isScalarInBuffer = true;
  if (clauses.section.empty() && !bytes && plan.host)
    return loadWithoutSize(plan, argument, clauses.position, atCall);
  if (atCall.shape.rank > 0 && !state.statedBytes)
    state.shape = atCall.shape;
  keepShape(state, clauses);
  Move move = reserveTransfer(plan, argument, clauses, bytes);
  argument.slot->contents.planLoad(plan, move, /*isWhole=*/clauses.section.empty());
  if (bytes) {
    state.noteSize(plan.host, *bytes,
                   /*isWhole=*/move.layout.isContiguous() &&
                       move.span.contains(firstBytes(*bytes)));
    state.latestBytes = std::max(*bytes, argument.slot->resultBytes());
  }
  state.loadedAddress = plan.host;
  state.loadedBytes = bytes.value_or(0);
}

void planStore(ArgumentPlan &plan, Argument &argument, const Clauses &clauses) {
  Slot &slot = *argument.slot;
  Slot::State &state = slot.state;
  bool isArray = argument.parameter.is_array;
  argument.rememberAddress(clauses);
  if (!isStored(argument, clauses))
    return;
  if (slot.ending && !state.exists && (isArray || argument.resident))
    argument.stopDiscarded(clauses.position);
  argument.introduce(plan, argument.addressToStore(clauses).value_or(nullptr));
  if (slot.contents.owesAll(plan.host) || (!isArray && !plan.host))
    return;
  if (!state.scalar.empty() && plan.host) {
    slot.contents.noteReplaced();
    return storeScalar(state.scalar, plan.host);
  }
  if (!isArray && !state.isScalarInBuffer)
    return;

  bool hasOnlyFootprints =
      state.latestFootprint || (!state.latestBytes && !argument.resident &&
                                slot.contents.owesAnything() && slot.contents.buffer());
  if (hasOnlyFootprints && !clauses.statedBytes && clauses.section.empty()) {
    storeFootprints(plan, argument, clauses.position);
  } else {
    Size bytes = isArray ? firstOf(clauses.statedBytes, state.latestBytes, clauses.inferredBytes,
                                   argument.constantBytes(clauses.position))
                         : Size(argument.parameter.element_bytes);
    if (!clauses.section.empty() && !clauses.statedBytes)
      bytes = firstOf(state.statedBytes, bytes);
    slot.contents.planStore(plan, reserveTransfer(plan, argument, clauses, bytes));
  }
  if (plan.downloads.empty())
    plan.buffer.reset();
}

} // namespace hmpprt
