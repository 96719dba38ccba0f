#pragma once

#include "core/Clauses.h"

// A member is a parameter that the compiler has taken out of a struct, its holder. Directives reach
// it by its own name, and through those of all that holds it.

namespace hmpprt {

enum class Relation { None, Holds, Names };

/// Whether it is a member that directives can speak of. The bytes of a struct that is passed by
/// value travel as that does.
bool hasOwnTransfers(const hmpprt_parameter &parameter);

/// How a selector bears on a member, whatever its scope is. The member's holder is the formal of
/// this name and number, or shares its buffer.
Relation relationOf(const hmpprt_selector &selector, const hmpprt_parameter &member,
                    const char *holderName, int holderIndex);

/// Such a selector need match nothing, since a member that the body does not use is not listed.
bool namesMember(const hmpprt_selector &selector);

/// The host memory that stands for the member. `holder` points to the value of its formal, if it
/// has one. Null if a pointer on the way leads nowhere.
std::byte *locate(const hmpprt_parameter &member, const void *holder);

/// The values of a codelet's members, which stay valid as long as this is not used again.
class MemberValues {
public:
  /// Sets each one whose holder has a value.
  void bind(const hmpprt_codelet &codelet, std::vector<void *> &values);

private:
  std::vector<void *> addresses;
  std::vector<std::vector<std::byte>> spares; ///< For those that lie behind a null pointer.
};

/// Whether two members of holders that share a buffer are the same memory.
bool areSameMember(const hmpprt_parameter &one, const hmpprt_parameter &other);

/// Whether `part`, a member, lies within `whole`, which is its holder or another member of it.
bool liesWithin(const hmpprt_parameter &part, const hmpprt_parameter &whole);

} // namespace hmpprt
