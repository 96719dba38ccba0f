#pragma once

#include "core/Group.h"
#include "core/Original.h"

namespace hmpprt {

/// Runs or queues a callsite or a region, and gives null; or prepares for the user's own code,
/// which the caller then runs. It takes the scheduler's lock locked, and may leave it either way.
std::unique_ptr<hmpprt_host_run> call(Lock &lock, Binding &binding,
                                      const hmpprt_directive &directive, void *const *values,
                                      void *result);

} // namespace hmpprt
