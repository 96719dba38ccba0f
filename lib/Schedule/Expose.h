#pragma once

#include "Draft.h"

namespace hmppc::schedule {

/// Distributes the loops of a nest where that brings more parallel loops into one band, or frees
/// parallel statements from serial ones. Statements stay together where a cut would gain nothing.
///
///     for i { y[i] = 0; for j  s[j] += a[i][j]; }   =>   for i  y[i] = 0;  for i for j ...
ir::Block exposeParallelism(const ir::Stmt &loop, const analysis::Context &context, Draft &draft);

} // namespace hmppc::schedule
