#pragma once

#include "hmppc/Transform/Rewrites.h"

namespace hmppc::transform {

/// Cuts a loop into several, between the statements of its body.
class Distribution {
public:
  Distribution(ir::Stmt loop, const analysis::Context &context);

  /// The variables that stand in the way of a cut before statement `position`. Those that can be
  /// worked out again do not.
  std::vector<ir::Variable> variablesAcross(size_t position) const;

  /// The loop over statements `first` to just before `end`. Only one slice may be used as it is:
  /// the others go through `copyOfSlice`.
  ir::Stmt slice(size_t first, size_t end) const;
  ir::Stmt copyOfSlice(size_t first, size_t end, ir::LoopIds &ids) const;

  /// `for i { t = f(i); for j S }` => `for i for j { t = f(i); S }`, where that is the same.
  std::optional<ir::Stmt> sinkDeclarations() const;

private:
  ir::Stmt loop;
  const analysis::Context &context;
  analysis::VariableSet repeatable;
};

struct Parts {
  ir::Block declarations; ///< Of the arrays in which values pass from one loop to a later one.
  ir::Block loops;        ///< With new ids, and each with all requests.
  std::vector<Objection> objections; ///< To the cuts that were not made.
};

/// Parts `loop` at each `Cut` among the statements of its body.
Parts cutAtMarks(const ir::Stmt &loop, const Checks &checks, ir::LoopIds &ids);

/// A loop with the statements that were cut from it.
struct SplitNest {
  ir::Block before;
  ir::Stmt nest;
  ir::Block after;
};

/// Makes one band of the loops from `loop` down to the loop `innermost`. Scalars that live across
/// a cut become arrays.
Checked<SplitNest> makePerfect(const ir::Stmt &loop, ir::LoopId innermost, const Checks &checks,
                               ir::LoopIds &ids);

} // namespace hmppc::transform
