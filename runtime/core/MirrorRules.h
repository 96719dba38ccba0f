#pragma once

#include "core/Argument.h"
#include "core/Mirrors.h"

// What directives mean for a mirror. `host` may point anywhere into it.

namespace hmpprt {

/// Gives the plan all of the mirror's buffer.
void attachMirror(ArgumentPlan &plan, Mirror &mirror);

/// What a load or a store moves: the section, the stated size, or else all from `host` on.
Move mirrorMove(const Mirror &mirror, const std::byte *host, long elementBytes,
                const Clauses &clauses);

/// The mirror that a call's argument means. Null if the call needs none: it then has no buffer, or
/// moves automatically through the label's own.
Mirror *findMirror(const ArgumentPlan &plan, const Argument &argument, const Clauses &clauses,
                   const Extent &extent, bool isRequired);

/// Each takes a plan whose `host` is the argument's address.
void passMirror(ArgumentPlan &plan, Argument &argument, Mirror &mirror, const Clauses &clauses,
                const Extent &extent, Motion &motion);
void declineMirror(ArgumentPlan &plan, Argument &argument, Mirror &mirror, const Clauses &clauses,
                   const Extent &extent);

} // namespace hmpprt
