#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/IR/Clone.h"

namespace hmppc::transform {

/// Three nests in place of one. Any may be empty.
struct GatheredNest {
  ir::Block early;
  ir::Block own;
  ir::Block late;
};

/// For a loop whose iterations each update their own element and, in an inner loop, those of other
/// iterations: moves the latter into nests in which the inner loop is free to go outermost. Values
/// that both need are computed twice. Each element takes its updates in the original order.
///
///     for i  for j { f[i] += g(i, j); f[j] -= g(i, j); }
/// =>  for i  for j > i  f[j] -= g(i, j);
///     for i  for j      f[i] += g(i, j);
///     for i  for j <= i f[j] -= g(i, j);
std::optional<GatheredNest> gather(const ir::Stmt &loop, const analysis::Context &context,
                                   ir::LoopIds &ids);

} // namespace hmppc::transform
