#pragma once

#include "hmppc/IR/Stmt.h"

#include <map>
#include <set>

namespace hmppc::frontend {

/// Which places of one function may be the same memory. It is known before the function's
/// statements are, so that loops can be judged as they are imported.
struct Aliases {
  std::set<ir::Variable> addressTaken;
  std::set<ir::Variable> pointerParameters;
  /// For a codelet the runtime checks it; for a helper, its caller does.
  bool parametersAreDistinct = true;
  /// For local pointers that never change: what `objectOf` gives for the places they reach.
  std::map<ir::Variable, ir::Variable> origins;

  /// The variable that holds `place`, or the parameter that points to it. Null if unknown.
  ir::Variable objectOf(const ir::Expr &place) const;
  bool mayOverlap(const ir::Expr &first, const ir::Expr &second) const;
  /// Whether running `block` leaves the value of `expr` as it was.
  bool isInvariant(const ir::Expr &expr, const ir::Block &block) const;
};

/// The first element that `pointer` reaches, standing for any of them.
ir::Expr pointee(const ir::Expr &pointer);

/// Whether `expr` reads no memory and calls no helper.
bool isOverVariablesOnly(const ir::Expr &expr);

} // namespace hmppc::frontend
