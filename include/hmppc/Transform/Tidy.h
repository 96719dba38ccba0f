#pragma once

#include "hmppc/Analysis/Context.h"
#include "hmppc/IR/Clone.h"

/// Rewrites that bring the many spellings of a loop's body to one, for the planner to read.
namespace hmppc::transform {

/// Replaces integers by their values, where those read no memory, so that subscripts and bounds
/// show their counters. Also those that `context` knows.
ir::Block forwardIntegers(const ir::Block &block, const analysis::Context &context);

/// The `if` that is all of `block`, if it has no `else` and its test may be made anywhere.
const ir::If *loneGuard(const ir::Block &block);

/// `for k  if (j <= i) S`   =>   `if (j <= i)  for k S`
ir::Block hoistGuards(const ir::Block &block);

/// Writes out loops of a few iterations that have no directives, while the block stays small.
ir::Block unrollShortLoops(const ir::Block &block, ir::LoopIds &ids);

/// The name for a scalar that stands for `place` in `array`, so that messages show the user's text.
std::string nameOfElement(const ir::Variable &array, const ir::Expr &place);

/// Keeps an element that a loop of `block` updates in a scalar, for as many statements around the
/// loop as have no other name for it. Inner blocks are left alone.
///
///     c[i] = 0; for k  c[i] += x[k];   =>   c_acc = 0; for k  c_acc += x[k]; c[i] = c_acc;
ir::Block keepInScalars(const ir::Block &block, const analysis::Context &context);

/// Makes private an element that each iteration writes before reading it.
///
///     for k { t[i] = f(k); use(t[i]); }   =>   for k { t = f(k); use(t); if (last) t[i] = t; }
ir::Stmt privatiseElements(const ir::Stmt &loop, const analysis::Context &context);

} // namespace hmppc::transform
