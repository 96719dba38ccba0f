#include "core/Group.h"

#include <cstring>

namespace hmpprt {
namespace {

std::string subjectOf(const hmpprt_codelet &codelet, int index) {
  return text("'", codelet.parameters[index].name, "' of ", describe(codelet));
}

bool isMemberOf(const Argument &argument, const Resident &resident) {
  const volatile void *variable = resident.argument.parameter.variable;
  return (argument.parameter.member && argument.parameter.member->variable == variable) ||
         (argument.holder && argument.holder->parameter.variable == variable);
}

/// How much would be lost with it.
int worthOf(const Slot &slot) {
  if (!slot.contents.unstored().empty())
    return 3;
  return slot.contents.wasUploaded() ? 2 : slot.state.exists;
}

} // namespace

Label::Label(const hmpprt_codelet &codelet, Group &group)
    : isInert(!codelet.code && group.name.empty()), codelet(codelet), group(group) {
  for (int i = 0; i < codelet.formal_count; ++i)
    formals.emplace_back(codelet.parameters[i], subjectOf(codelet, i), false, group.transfer);
  for (int i = codelet.formal_count; i < codelet.formal_count + codelet.hidden_count; ++i) {
    const hmpprt_member *member = codelet.parameters[i].member;
    Argument *holder = member && member->formal >= 0 ? &formals[member->formal] : nullptr;
    if (holder)
      holder->holdsMembers = true;
    if (hasOwnTransfers(codelet.parameters[i]))
      members.emplace_back(codelet.parameters[i], subjectOf(codelet, i), !holder, group.transfer)
          .holder = holder;
  }
  call.owner = &owner;
}

Binding::Binding(const hmpprt_codelet &codelet, Label &label) : codelet(codelet), label(label) {
  for (Argument &formal : label.formals)
    arguments.push_back(&formal);
  auto member = label.members.begin();
  for (int i = codelet.formal_count; i < codelet.formal_count + codelet.hidden_count; ++i)
    arguments.push_back(hasOwnTransfers(codelet.parameters[i])
                            ? &*member++
                            : &hidden.emplace_back(codelet.parameters[i], subjectOf(codelet, i),
                                                   true, label.group.transfer));
  std::span parameters(codelet.parameters, arguments.size());
  hasMembers = std::ranges::any_of(parameters, &hmpprt_parameter::member);
  hasTables = std::ranges::any_of(parameters, &hmpprt_parameter::table);
}

void Group::add(const hmpprt_group &declaration) {
  if (transfer == HMPPRT_TRANSFER_UNSET)
    transfer = declaration.transfer;
  if (!condition)
    condition = declaration.condition;
  if (!device)
    device = declaration.device;
  for (const hmpprt_map &map : std::span(declaration.maps, declaration.map_count))
    maps.push_back(&map);
  for (const auto &resident : std::span(declaration.residents, declaration.resident_count))
    addResident(resident);
  isResolved = false;
}

void Group::addResident(const hmpprt_resident &declaration) {
  for (Resident &resident : residents)
    if (resident.argument.parameter.variable == declaration.parameter.variable)
      return resident.declarations.push_back(&declaration);
  residents.emplace_back(declaration,
                         text("resident '", declaration.parameter.name, "' of group '", name, "'"),
                         transfer);
}

Label &Group::addLabel(const hmpprt_codelet &codelet) {
  return labels.emplace_back(codelet, *this);
}

Binding &Group::addBinding(const hmpprt_codelet &codelet, Label &label) {
  isResolved = false;
  return bindings.emplace_back(codelet, label);
}

void Group::resolve() {
  if (isResolved)
    return;
  isResolved = true;
  for (Resident &resident : residents) {
    for (Binding &binding : bindings) {
      for (Argument *argument : binding.arguments) {
        if (isMemberOf(*argument, resident))
          stop(resident.declarations.front()->position,
               text(argument->subject, " is a member of ", resident.argument.subject,
                    "; put this directive where that codelet's file sees it"));
        if (argument->parameter.variable != resident.argument.parameter.variable)
          continue;
        argument->resident = &resident;
        unite(resident.argument, *argument, resident.declarations.front()->position);
      }
    }
  }
  for (const hmpprt_map *map : maps) {
    Argument *first = nullptr;
    auto join = [&](Argument &argument, Label *) {
      if (!first)
        first = &argument;
      unite(*first, argument, map->position);
    };
    for (const auto &selector : std::span(map->selectors, map->selector_count)) {
      forEachSelected(selector, nullptr, join);
      forEachMember(selector, nullptr, [&](Argument &member, Label &label, Relation how, Label &) {
        if (how == Relation::Names)
          join(member, &label);
      });
    }
  }
  if (!maps.empty())
    resolveMembers(maps.front()->position);
  for (Label &label : labels)
    for (Argument &member : label.members)
      member.slot->isExchanged |= (member.parameter.flags & HMPPRT_EXCHANGED) != 0;
}

/// Holders that share a buffer share their members' too.
void Group::resolveMembers(Position position) {
  for (Label &label : labels)
    for (Argument &member : label.members)
      for (Binding &binding : bindings)
        for (Argument *other : binding.arguments) {
          const Argument &holder = other->holder ? *other->holder : *other;
          if (!member.holder || holder.slot != member.holder->slot || &binding.label == &label)
            continue;
          if (other->holder && areSameMember(member.parameter, other->parameter)) {
            unite(member, *other, position);
          } else if (binding.codelet.code && liesWithin(member.parameter, other->parameter)) {
            member.rival = other;
            other->rival = &member;
          }
        }
}

Relation Group::relationIn(const Label &named, const hmpprt_selector &selector,
                           const Argument &member, const Label &owner) {
  if (!member.holder)
    return &named == &owner ? relationOf(selector, member.parameter, nullptr, 0) : Relation::None;
  Relation closest = Relation::None;
  for (int i = 0; i < named.codelet.formal_count; ++i)
    if (named.formals[i].slot == member.holder->slot)
      closest = std::max(
          closest, relationOf(selector, member.parameter, named.formals[i].parameter.name, i));
  return closest;
}

bool Group::isOnlyHolder(const Argument &argument) const {
  bool isHolder = false;
  for (const Label &label : labels)
    for (const Argument &formal : label.formals) {
      if (formal.slot != argument.slot)
        continue;
      if (!formal.parameter.is_array || (formal.parameter.uses != 0 && label.codelet.code))
        return false;
      isHolder |= formal.holdsMembers;
    }
  return isHolder;
}

void Group::warnOfUnmatchedMaps() {
  for (const hmpprt_map *map : maps)
    for (const auto &selector : std::span(map->selectors, map->selector_count)) {
      bool isMatched = namesMember(selector);
      forEachSelected(selector, nullptr, [&](Argument &, Label *) { isMatched = true; });
      if (!isMatched && hasMemberIn(selector))
        warn(map->position, text("group '", name, "' has no argument ", spell(selector),
                                 ", so it was not mapped"));
    }
}

bool Group::hasMemberIn(const hmpprt_selector &selector) const {
  return std::ranges::any_of(
      labels, [&](const Label &label) { return isInScope(selector, label, nullptr); });
}

/// A library may bring a map after both slots have been used.
void Group::unite(Argument &one, Argument &other, Position position) {
  std::shared_ptr<Slot> kept = one.slot;
  std::shared_ptr<Slot> dropped = other.slot;
  if (kept == dropped)
    return;
  if (worthOf(*dropped) > worthOf(*kept))
    std::swap(kept, dropped);
  if (!dropped->contents.unstored().empty())
    stop(position, text(one.subject, " and ", other.subject,
                        " are to share a buffer, but each already holds results"));
  dropped->contents.drop();
  auto redirect = [&](Argument &argument) {
    if (argument.slot == dropped)
      argument.slot = kept;
  };
  for (Binding &binding : bindings)
    for (Argument *argument : binding.arguments)
      redirect(*argument);
  for (Resident &resident : residents) {
    redirect(resident.argument);
    redirect(resident.borrowed);
  }
}

Placement Group::placement(const Label *label) {
  if (label && label->codelet.code)
    return {&failures, &label->codelet, card};
  for (const Label &member : labels)
    if (member.codelet.code)
      return {&failures, &member.codelet, card};
  return {&failures, nullptr, card};
}

bool Group::isInScope(const hmpprt_selector &selector, const Label &label, const Label *own) {
  if (selector.scope == HMPPRT_SCOPE_LABEL)
    return std::strcmp(selector.label, label.codelet.label) == 0;
  return selector.scope == HMPPRT_SCOPE_ANY ||
         (selector.scope == HMPPRT_SCOPE_OWN && (!own || own == &label));
}

bool Group::selects(const hmpprt_selector &selector, const Resident &resident) {
  return selector.scope == HMPPRT_SCOPE_RESIDENT &&
         names(selector, resident.argument.parameter.name, -1);
}

} // namespace hmpprt
