// The directives that take a device, make buffers and move data.

#include "core/DataDirective.h"
#include "core/MirrorRules.h"
#include "core/TableRules.h"
#include "core/TransferRules.h"

namespace hmpprt {
namespace {

std::byte *addressOfData(const Clauses &clauses) {
  return firstOf(clauses.statedAddress, clauses.inferredAddress).value_or(nullptr);
}

/// What the coming call will make of an argument, as far as its formals are known here.
hmpprt_extent describeAtCall(const Selected &selected) {
  const hmpprt_codelet &codelet = selected.label->codelet;
  std::size_t count = codelet.formal_count + codelet.hidden_count;
  std::vector<void *> values(count);
  if (selected.values)
    std::copy_n(selected.values, codelet.formal_count, values.begin());
  std::byte *holder = selected.holder.value_or(nullptr);
  if (const Argument *formal = selected.argument->holder; formal && holder)
    values[selected.argument->parameter.member->formal] =
        formal->parameter.is_array ? static_cast<void *>(&holder) : holder;
  MemberValues members;
  members.bind(codelet, values);
  std::vector<hmpprt_extent> extents(count, UnknownExtent);
  if (codelet.bind)
    codelet.bind(values.data());
  if (codelet.describe)
    codelet.describe(values.data(), extents.data());
  return extents[&selected.argument->parameter - codelet.parameters];
}

/// Mapped arguments that are given different sizes share the largest.
void evenOutSizes(std::vector<Selected> &selection) {
  for (Selected &one : selection)
    for (const Selected &other : selection)
      if (one.clauses.statedBytes && one.argument && other.argument &&
          one.argument->slot == other.argument->slot)
        one.clauses.statedBytes = std::max(one.clauses.statedBytes, other.clauses.statedBytes);
}

} // namespace

void DataDirective::acquireDevices() {
  std::vector<Placement> placements;
  for (Label *label : scope.labels)
    if (label->codelet.code && !namesOnlyData(directive))
      placements.push_back(label->group.placement(label));
  lock.unlock();
  for (const Placement &placement : placements)
    placement.acquire(position);
  lock.lock();
}

/// Scalars are read and written where the directive stands, so pending work on them comes first.
void DataDirective::awaitScalars(bool isWrite) {
  for (const Selected &selected : selection) {
    const Argument *argument = selected.argument;
    if (!argument || argument->parameter.is_array)
      continue;
    const Clauses &clauses = selected.clauses;
    auto earlier = isWrite ? argument->addressToStore(clauses) : argument->addressToLoad(clauses);
    std::byte *host = firstOf(clauses.statedAddress, earlier).value_or(nullptr);
    scheduler().waitForHost(lock, at(host, firstBytes(selected.elementBytes)), isWrite);
  }
}

/// With a size, it makes one if need be.
Mirror *DataDirective::findMirror(const Selected &selected, std::byte *host, Size bytesIfNew) {
  if (!host)
    return nullptr;
  const Clauses &clauses = selected.clauses;
  Mirror *mirror = bytesIfNew
                       ? &mirrors().add({host, *bytesIfNew, selected.elementBytes, selected.name,
                                         text("the mirror of '", selected.name, "'"),
                                         &ownerOf(selected), placementOf(selected)})
                       : mirrors().find(host);
  if (!mirror)
    return nullptr;
  if (bytesIfNew && clauses.shape)
    mirror->shape = *clauses.shape;
  if (card)
    mirror->home.card = card;
  mirror->isPinned |= selected.argument ? selected.argument->isPinned(clauses)
                                        : (clauses.flags & HMPPRT_PINNED) != 0;
  return mirror;
}

void DataDirective::moveMirror(const Selected &selected, std::byte *host, bool isLoad) {
  const Clauses &clauses = selected.clauses;
  Size bytes = firstOf(clauses.statedBytes, clauses.inferredBytes);
  if (!bytes && selected.argument)
    bytes = selected.argument->constantBytes(position);
  // A load implies an `allocate`.
  bool isNew = isLoad && !mirrors().find(host);
  Mirror *mirror = findMirror(selected, host, isNew ? bytes : Size());
  if (!mirror) {
    bool isNeeded = !selected.argument || clauses.isListedByName || host;
    if (isNeeded && bytes != 0U && (host || selected.argument))
      mirrors().stopMissing(
          position, selected.argument ? selected.argument->subject : text("'", selected.name, "'"),
          host);
    return;
  }
  ArgumentPlan plan;
  plan.name = selected.name;
  attachMirror(plan, *mirror);
  Move move = mirrorMove(*mirror, host, selected.elementBytes, clauses);
  if (isLoad)
    mirror->contents.planLoad(plan, move, move.layout.runBytes == mirror->bytes);
  else
    mirror->contents.planStore(plan, move);
  if (isNew || !plan.uploads.empty() || !plan.downloads.empty())
    add(selected, std::move(plan), mirror->home);
}

/// Every size comes before any buffer, since a mapped argument may get its own from a later one.
void DataDirective::acquireWithSizes() {
  chooseCard();
  acquireDevices();
  selection = select(directive, scope, Coverage::Everything);
  evenOutSizes(selection);
  for (const Selected &selected : selection)
    if (selected.argument)
      noteAcquire(*selected.argument, selected.clauses);
  for (const Selected &selected : selection)
    if (selected.argument && selected.argument->parameter.table)
      noteTableSize(*selected.argument, selected.clauses);
}

void DataDirective::acquire() {
  acquireWithSizes();
  submit();
}

void DataDirective::allocate() {
  acquireWithSizes();
  for (const Selected &selected : selection) {
    const Clauses &clauses = selected.clauses;
    ArgumentPlan plan;
    if (!selected.isMirror()) {
      planAllocate(plan, *selected.argument, clauses);
      if (plan.isTable)
        attachRows(plan, *selected.argument);
      add(selected, std::move(plan), placementOf(selected));
      continue;
    }
    // Through an argument, only an `addr` or a bare mention says that the pointer is set by now.
    if (selected.argument && !clauses.statedAddress && !clauses.isListedByName)
      continue;
    Size bytes = firstOf(clauses.statedBytes, clauses.inferredBytes);
    Mirror *mirror = findMirror(selected, addressOfData(clauses), bytes);
    if (!mirror && !selected.argument && bytes != 0U)
      stop(position, text("cannot make a mirror of '", selected.name,
                          "': ", bytes ? "it is null" : "its size is not known; add size={...}"));
    if (!mirror)
      continue;
    plan.name = selected.name;
    attachMirror(plan, *mirror);
    add(selected, std::move(plan), mirror->home);
  }
  submit();
}

void DataDirective::loadArgument(const Selected &selected) {
  const Clauses &clauses = selected.clauses;
  Argument &argument = *selected.argument;
  if (selected.isMirror()) {
    argument.rememberAddress(clauses);
    if (!clauses.isListed)
      return;
    std::byte *host = argument.addressToLoad(clauses).value_or(nullptr);
    argument.slot->state.latestAddress = host;
    return moveMirror(selected, host, /*isLoad=*/true);
  }
  // A member that is null is not followed.
  if (argument.parameter.member && !clauses.statedAddress && clauses.inferredAddress &&
      !*clauses.inferredAddress)
    return;
  bool knowsCall = (selected.values || argument.parameter.member) && selected.label &&
                   argument.parameter.is_array;
  hmpprt_extent described = knowsCall ? describeAtCall(selected) : UnknownExtent;
  ArgumentPlan plan;
  const Clauses sized =
      argument.parameter.table ? withTableSize(argument, clauses, described, true) : clauses;
  planLoad(plan, argument, sized, Extent(position, argument.parameter, described));
  if (plan.isTable)
    attachRows(plan, argument);
  add(selected, std::move(plan), placementOf(selected));
}

void DataDirective::storeArgument(const Selected &selected) {
  const Clauses &clauses = selected.clauses;
  Argument &argument = *selected.argument;
  argument.rememberAddress(clauses);
  std::byte *host = argument.addressToStore(clauses).value_or(nullptr);
  // With automatic transfers and no mirror, a call has used the label's own buffer.
  if (selected.isMirror() && (mirrors().find(host) || !argument.slot->state.exists)) {
    if (isStored(argument, clauses))
      moveMirror(selected, host, /*isLoad=*/false);
    return;
  }
  if (argument.slot->followsHost() ||
      (argument.parameter.member && !host && argument.slot->state.latestAddress))
    return;
  ArgumentPlan plan;
  hmpprt_extent unknown = UnknownExtent;
  planStore(plan, argument,
            argument.parameter.table ? withTableSize(argument, clauses, unknown, false) : clauses);
  if (plan.isTable)
    attachRows(plan, argument);
  add(selected, std::move(plan), placementOf(selected));
}

void DataDirective::transfer(bool isLoad) {
  chooseCard();
  selection = select(directive, scope, Coverage::Buffers);
  awaitScalars(/*isWrite=*/!isLoad);
  for (const Selected &selected : selection) {
    if (!selected.argument)
      moveMirror(selected, addressOfData(selected.clauses), isLoad);
    else if (isLoad)
      loadArgument(selected);
    else
      storeArgument(selected);
  }
  submit();
}

} // namespace hmpprt
