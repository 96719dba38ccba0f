#include "core/MemberRules.h"

#include <utility>

namespace hmpprt {

bool addMemberClauses(Clauses &clauses, const hmpprt_argument &item, const Argument &member) {
  const hmpprt_parameter &parameter = member.parameter;
  if (!hasOwnTransfers(parameter))
    return false;
  const char *holder = member.holder ? member.holder->parameter.name : nullptr;
  Relation relation = relationOf(item.selector, parameter, holder, parameter.member->formal);
  if (relation == Relation::Names)
    clauses.add(item, parameter.name, parameter.element_bytes);
  else if (relation == Relation::Holds)
    clauses.inherit(item, parameter);
  return relation != Relation::None;
}

void checkRival(const Argument &argument, const Clauses &clauses) {
  const Argument &rival = *argument.rival;
  if (!argument.motionAt(clauses, false).isAutomatic() &&
      ((argument.parameter.uses | rival.parameter.uses) & HMPPRT_WRITTEN))
    stop(clauses.position, text(argument.subject, " and ", rival.subject,
                                " cannot share a buffer, since only one of these codelets uses the "
                                "struct as a whole; map its pointer members instead"));
}

void overruleTransfers(Argument &argument, Clauses &clauses) {
  const char *reason = "its rows overlap at this size";
  if (argument.slot->isExchanged)
    reason = "a codelet exchanges this pointer with another; mirrors follow such pointers";
  else if (argument.slot->state.isTemporary)
    reason = "the callsite passes a temporary copy for it; pass a variable";
  bool isManual = !argument.statedMotionAt(clauses, false).isAutomatic();
  if ((isManual || !clauses.section.empty()) && !std::exchange(argument.hasWarnedOfMotion, true))
    warn(clauses.position, text(argument.subject, " moves at every call, since ", reason));
  clauses.section = {};
}

void leaveMembersToHost(const Label &label, Position position) {
  for (Label &other : label.group.labels)
    for (Argument &member : other.members) {
      auto holdsIt = [&](const Argument &formal) { return formal.slot == member.holder->slot; };
      if (!member.holder || std::ranges::none_of(label.formals, holdsIt))
        continue;
      Slot &slot = *member.slot;
      if (!slot.contents.unstored().empty())
        stop(position, text(describe(label.codelet),
                            " stays on the host, where it cannot reach the results in ",
                            member.subject, "; store them first"));
      slot.state.scalar.clear();
      if (slot.state.latestAddress)
        slot.contents.owe(*slot.state.latestAddress, Everything);
    }
}

} // namespace hmpprt
