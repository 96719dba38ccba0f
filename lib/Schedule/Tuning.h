#pragma once

#include "hmppc/Schedule/Choices.h"
#include "hmppc/Schedule/Schedule.h"

namespace hmppc::schedule {

/// Completes the freedom of `plan`, and takes what it allows of `choice` for the kernel that has a
/// thread for each iteration. The mapping and the variants take their own parts.
void applyChoice(const Choice &choice, const ir::Stmt &nest, NestPlan &plan);

/// Notes the kinds of variant that `plan` has, and keeps those that `choice` asks for.
void keepChosenVariants(const Choice &choice, NestPlan &plan);

} // namespace hmppc::schedule
