#include "core/DataDirective.h"

#include "core/Settings.h"
#include "porting/Ledger.h"

namespace hmpprt {

void DataDirective::perform(const hmpprt_directive &directive, Action action) {
  if (!directive.is_declined)
    (DataDirective(directive).*action)();
}

DataDirective::DataDirective(const hmpprt_directive &directive)
    : directive(directive), position(directive.position), lock(scheduler().lock()),
      scope(registry().findScope(directive)) {
  bool hasName = *directive.label || *directive.group;
  if (scope.isUndefined() && hasName)
    registry().noteUndefined(directive, namesOnlyData(directive) ? Registry::Use::Mirror
                                                                 : Registry::Use::Transfer);
}

void DataDirective::chooseCard() {
  if (directive.has_device) {
    card = directive.device;
  } else if (auto *groupDevice = scope.group ? scope.group->device : nullptr) {
    lock.unlock();
    card = groupDevice();
    lock.lock();
  }
  if (card && scope.group)
    scope.group->card = card;
  for (Label *label : scope.labels)
    if (card)
      label->group.card = card;
}

Owner &DataDirective::ownerOf(const Selected &selected) const {
  if (scope.group)
    return scope.label ? scope.label->owner : scope.group->owner;
  return selected.label ? selected.label->owner : registry().unlabelled;
}

bool DataDirective::isOwnerInScope(const Owner *owner) const {
  if (owner == &registry().unlabelled)
    return scope.isUndefined() || (!*directive.group && !*directive.label);
  if (scope.group && owner == &scope.group->owner)
    return !scope.label;
  return std::ranges::any_of(scope.labels,
                             [&](const Label *label) { return owner == &label->owner; });
}

Placement DataDirective::placementOf(const Selected &selected) const {
  Label *label = selected.label ? selected.label : scope.label;
  Group *group = label ? &label->group : scope.group;
  Placement placement = group ? group->placement(label) : Placement();
  if (!placement.codelet && selected.isMirror())
    placement = registry().placementForMirrors();
  if (card)
    placement.card = card;
  return placement;
}

void DataDirective::add(const Selected &selected, ArgumentPlan argument,
                        const Placement &placement) {
  if (!argument.buffer)
    return;
  Plan plan = {position, placement, nullptr, {}};
  plan.arguments.push_back(std::move(argument));
  knownCopies().update(plan, stretchOf(directive));
  submissions.push_back({std::move(plan), &ownerOf(selected)});
}

void DataDirective::submit() {
  const bool isChecking = settings().isChecking;
  if (directive.is_asynchronous && !isChecking)
    return scheduler().post(lock, submissions);
  for (Submission &submission : submissions) {
    if (isChecking)
      runCheckedTransfer(lock, submission);
    else
      scheduler().run(lock, std::move(submission));
  }
  // Under a group's name alone, the earlier work is that of the members that it speaks of.
  scheduler().waitIf(lock, [&](const Operation &operation) {
    if (scope.label || directive.argument_count == 0)
      return isOwnerInScope(operation.owner);
    return std::ranges::any_of(selection, [&](const Selected &selected) {
      return operation.owner == &ownerOf(selected) ||
             (selected.label && operation.owner == &selected.label->owner);
    });
  });
}

} // namespace hmpprt
