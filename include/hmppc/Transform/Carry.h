#pragma once

#include "hmppc/Analysis/Context.h"

namespace hmppc::transform {

/// A loop, with what starts and ends the scalars that it carries.
struct CarryingLoop {
  ir::Block before;
  ir::Stmt loop;
  ir::Block after;
};

/// Brings what passes between a loop's iterations into the form that `findFolds` reads: numbers in
/// scalars, each updated in one assignment that chooses nothing. Its bounds read no memory.
///
///     x[i] = x[i - 1] + a[i];   =>   x_last = x_last + a[i]; x[i] = x_last;
///     *p++ = v;                 =>   p[p_offset] = v; p_offset++;
///     slot = k++; a[slot] = v;  =>   k++; a[k - 1] = v;
///     m = v > m ? v : m;        =>   if (v > m) m = v;
///     if (a[i] > a[p]) p = i;   =>   if (a[i] > best) { best = a[i]; p = i; }
CarryingLoop carryInScalars(const ir::Stmt &loop, const analysis::Context &context);

} // namespace hmppc::transform
