#pragma once

#include "hmppc/Analysis/Context.h"

/// Rewrites that leave a scalar its sequential value after a loop that runs in any order.
namespace hmppc::transform {

/// The numbers from outside that `loop` may assign, and never reads before assigning them in the
/// same iteration.
std::vector<ir::Variable> sometimesAssigned(const ir::Stmt &loop, const analysis::Context &context);

/// Gives each iteration its own `variable`, and finds the last value that one assigns as a maximum:
/// of keys that hold the iteration's number above some bits of the value.
///
///     for i { if (c) t = v; }   =>   for i { if (c) key = max(key, i + 1 << 32 | v); }
///                                    if (key) t = key;
ir::Stmt withLastValueReduced(const ir::Stmt &loop, const ir::Variable &variable, ir::Block &before,
                              ir::Block &after);

/// `reduce(&&:all)` and `reduce(||:any)` give 0 or 1, but a loop that makes no update leaves any
/// value alone. This has such loops note whether they make one, and put the value back if not.
ir::Block keepUntouchedSeeds(const ir::Block &block);

} // namespace hmppc::transform
