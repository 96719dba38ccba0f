#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Plans the serial loops of a scheduled body that hold nests, for which starting each nest may
/// cost more than its work: on a GPU, such a loop may become one kernel, and on the CPU
/// its nests may do without threads.
void planRepeatedNests(const ir::Block &body, const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
