#pragma once

#include "core/Argument.h"

// What a callsite means for an argument with a slot. Each takes a plan that is already introduced.

namespace hmpprt {

void passScalar(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, const void *actual);
void passArray(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, const Extent &extent,
               Motion &motion);

/// Whether `passScalar` needs a value that only the buffer has.
bool needsScalarFromBuffer(const Argument &argument, const Clauses &clauses);

/// For an argument that the original function gets as it is, with no buffer.
void passOnHost(ArgumentPlan &plan, const Extent &extent);

/// The same under a false `cond`, which later directives must know of.
void decline(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, const Extent &extent);

/// Warns once for each argument.
void warnOfStaleHost(Argument &argument, Position position);

} // namespace hmpprt
