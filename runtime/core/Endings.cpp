// The directives that wait for work and give up buffers.

#include "core/Buffer.h"
#include "core/DataDirective.h"

namespace hmpprt {
namespace {

std::byte *addressOfMirror(const Selected &selected) {
  const Clauses &clauses = selected.clauses;
  auto host = selected.argument ? selected.argument->addressToStore(clauses) : std::nullopt;
  return firstOf(clauses.statedAddress, host, clauses.inferredAddress).value_or(nullptr);
}

} // namespace

void DataDirective::synchronize() {
  selection = select(directive, scope, Coverage::Buffers);
  std::vector<const Buffer *> buffers;
  for (const Selected &selected : selection) {
    std::byte *host = selected.isMirror() ? addressOfMirror(selected) : nullptr;
    if (Mirror *mirror = mirrors().find(host))
      buffers.push_back(mirror->contents.buffer());
    else if (selected.argument)
      buffers.push_back(selected.argument->slot->contents.buffer());
    else if (host)
      mirrors().stopMissing(position, text("'", selected.name, "'"), host);
  }
  std::erase(buffers, nullptr);
  scheduler().waitIf(lock, [&](const Operation &operation) {
    if (std::ranges::any_of(buffers, [&](const Buffer *buffer) { return operation.uses(buffer); }))
      return true;
    if (namesOnlyData(directive))
      return false;
    // What was started under the group's name alone is every member's work. A directive with no
    // names at all may have been given its file's only group.
    return isOwnerInScope(operation.owner) ||
           (scope.group && operation.owner == &scope.group->owner) ||
           (!scope.label && operation.owner == &registry().unlabelled);
  });
}

/// A member gives up only the buffers that it shares with no other.
DataDirective::Buffers DataDirective::dropScope(Ending ending) {
  auto isShared = [&](const Argument &argument) {
    return scope.label && scope.group->labels.size() > 1 &&
           (argument.resident || std::ranges::any_of(scope.group->labels, [&](const Label &other) {
              return &other != scope.label &&
                     (std::ranges::count(other.formals, argument.slot, &Argument::slot) > 0 ||
                      std::ranges::count(other.members, argument.slot, &Argument::slot) > 0);
            }));
  };
  Buffers buffers;
  for (Label *label : scope.labels)
    for (Binding &binding : label->group.bindings)
      for (Argument *argument : binding.arguments)
        if (&binding.label == label && !isShared(*argument))
          buffers.push_back(argument->slot->end(ending));
  if (scope.group && !scope.label)
    for (Resident &resident : scope.group->residents)
      buffers.push_back(resident.argument.slot->end(ending));
  return buffers;
}

void DataDirective::discard(Buffers buffers) {
  std::erase(buffers, nullptr);
  scheduler().waitIf(lock, [&](const Operation &operation) {
    bool isLabelsWork =
        (scope.label || !namesOnlyData(directive)) && isOwnerInScope(operation.owner);
    return isLabelsWork || std::ranges::any_of(buffers, [&](const auto &buffer) {
             return operation.uses(buffer.get());
           });
  });
  // Unlocking pages is slow.
  lock.unlock();
  buffers.clear();
  lock.lock();
}

void DataDirective::free() {
  Ending ending = {position, "free"};
  selection = select(directive, scope, Coverage::Buffers);
  Buffers buffers = directive.argument_count == 0 ? dropScope(ending) : Buffers();
  for (const Selected &selected : selection) {
    std::byte *host = selected.isMirror() ? addressOfMirror(selected) : nullptr;
    if (Mirror *mirror = mirrors().find(host))
      buffers.push_back(mirrors().drop(*mirror, ending));
    else if (host && !selected.argument)
      warn(position, text("'", selected.name, "' has no mirror to free"));
    if (selected.argument)
      buffers.push_back(selected.argument->slot->end(ending));
  }
  discard(std::move(buffers));
}

void DataDirective::release() {
  Ending ending = {position, "release"};
  Buffers buffers = dropScope(ending);
  bool isWholeGroup = !scope.label || scope.group->labels.size() == 1;
  auto isOfScope = [&](const Mirror &mirror) {
    bool wasMadeHere =
        isOwnerInScope(mirror.maker) || (scope.group && mirror.maker == &scope.group->owner);
    bool isBorrowed = scope.group && mirror.home.failures != &scope.group->failures;
    return isWholeGroup && wasMadeHere && !isBorrowed && !scope.isUndefined();
  };
  for (Mirror *mirror : mirrors().findAll(isOfScope))
    buffers.push_back(mirrors().drop(*mirror, ending));
  for (Label *label : scope.labels)
    for (std::deque<Argument> *arguments : {&label->formals, &label->members})
      for (Argument &argument : *arguments)
        argument.forgetProperties();
  if (scope.group && isWholeGroup)
    for (Resident &resident : scope.group->residents)
      resident.argument.forgetProperties();
  discard(std::move(buffers));
  if (!isWholeGroup)
    return;

  for (Label *label : scope.labels) {
    label->group.failures.targets = 0;
    label->group.card.reset();
  }
  lock.unlock();
  trimDevices();
}

} // namespace hmpprt
