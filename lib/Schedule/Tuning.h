#pragma once

#include "Mapping.h"

namespace hmppc::schedule {

/// Unchanged unless its order is free, and `choice` names each axis once.
Mapping inChosenOrder(const Choice &choice, Mapping mapping, const ir::Band &band);

/// Completes the freedom of `plan`, and takes what it allows of `choice` for the kernel that has a
/// thread for each iteration. The variants take their own part.
void applyChoice(const Choice &choice, const ir::Stmt &nest, NestPlan &plan);

/// Notes the kinds of variant that `plan` has, and keeps those that `choice` asks for.
void keepChosenVariants(const Choice &choice, NestPlan &plan);

} // namespace hmppc::schedule
