#pragma once

#include "core/Group.h"

// What a callsite does with the members of its arguments.

namespace hmpprt {

/// False if the item does not speak of this member, or of anything that holds it.
bool addMemberClauses(Clauses &clauses, const hmpprt_argument &item, const Argument &member);

/// Stops if the call would miss what was written to the buffer of the argument's rival.
void checkRival(const Argument &argument, const Clauses &clauses);

/// For an argument whose slot follows the host. Warns if its directives asked for less.
void overruleTransfers(Argument &argument, Clauses &clauses);

/// A codelet that stays on the host follows the host's pointers, whatever is mapped to its structs.
void leaveMembersToHost(const Label &label, Position position);

} // namespace hmpprt
