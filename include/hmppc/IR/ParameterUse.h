#pragma once

#include "hmppc/IR/Expr.h"

namespace hmppc::ir {

/// Whenever `condition` holds, the function is sure to touch element number `last`. Both are over
/// its integer parameters.
struct Reach {
  Expr condition;
  Expr last;
};

/// What a function may do with the memory behind a pointer parameter.
struct ParameterUse {
  Variable parameter;
  bool isRead = false;
  bool isWritten = false;
  /// Every element within the declared extents is written, and none is read before that.
  bool isOverwritten = false;
  /// Those that may lie beyond the declared extents, which C does not enforce: `float v[1]`.
  std::vector<Reach> reaches;
};

} // namespace hmppc::ir
