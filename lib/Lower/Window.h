#pragma once

#include "Footprint.h"
#include "hmppc/IR/Clone.h"

namespace hmppc::lower {

/// A box of an array, copied into shared memory.
struct Window {
  ir::Variable array;
  Box box;
  ir::Variable shared;
  /// Where each element goes. Without one, to its distance from the box's corner.
  std::optional<ir::BeginMapping> mapping;

  ir::Expr cellAt(const Point &coordinates) const;

  /// The number of the box's first element in the array.
  ir::Expr corner() const;
  /// Whether all of the box lies within the array's `size` elements.
  ir::Expr liesWithin(const ir::Expr &corner, const ir::Expr &size) const;
  /// The threads of a block copy the box together. Given `size`, they skip what overhangs it.
  ir::Stmt copyLoop(const ir::Expr &corner, const ir::Expr &thread, int64_t threads,
                    const ir::Expr &size, ir::LoopIds &ids) const;

  /// For mapped windows, given `facts` about the variables of their boxes.
  bool mayOverflow(const std::vector<ir::Expr> &facts) const;
  bool mayCollideWith(const Window &other, const std::vector<ir::Expr> &facts) const;
};

} // namespace hmppc::lower
