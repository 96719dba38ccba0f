#pragma once

#include "core/Argument.h"

// What `acquire`, `allocate`, `advancedload` and `delegatedstore` mean for an argument with a slot.
// Each leaves the plan without a buffer if a device has nothing to do.

namespace hmpprt {

void noteAcquire(Argument &argument, const Clauses &clauses);
void planAllocate(ArgumentPlan &plan, Argument &argument, const Clauses &clauses);
/// `atCall` is what the coming call will make of it, as far as that is known.
void planLoad(ArgumentPlan &plan, Argument &argument, const Clauses &clauses, const Extent &atCall);
void planStore(ArgumentPlan &plan, Argument &argument, const Clauses &clauses);

/// Whether a store's clauses cover it: `*` means only results.
bool isStored(const Argument &argument, const Clauses &clauses);

/// If the slot's value is a scalar that only the runtime has, makes the plan upload it.
void planScalarUpload(ArgumentPlan &plan, Slot::State &state);

} // namespace hmpprt
