#pragma once

#include "Labels.h"

namespace hmppc::frontend {

/// A directive of OpenMP in the label's code that speaks of a team outside it, as an `omp for` with
/// no `omp parallel` does. On a device, each thread of that team would do all of the work.
std::optional<Refusal> findOrphanedOpenMp(const Label &label, const TokenLog &log,
                                          const Outline &outline);

} // namespace hmppc::frontend
