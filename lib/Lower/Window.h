#pragma once

#include "Footprint.h"
#include "hmppc/IR/Clone.h"

namespace hmppc::lower {

/// A buffer has the elements from `first` up to `end`. With a footprint, `first` need not be 0.
struct BufferBounds {
  ir::Expr first;
  ir::Expr end;
};

/// A box of an array, copied into shared memory.
struct Window {
  ir::Variable array;
  Box box;
  ir::Variable shared;
  /// Where each element goes. Without one, to its distance from the box's corner.
  std::optional<ir::BeginMapping> mapping;
  /// In a pipeline, `shared` holds several boxes, and this numbers the one that is meant.
  ir::Expr stage;

  ir::Expr cellAt(const Point &coordinates) const;

  /// The number of the box's first element in the array.
  ir::Expr corner() const;
  /// Whether all of the box lies within the array's buffer.
  ir::Expr liesWithin(const ir::Expr &corner, const BufferBounds &buffer) const;
  /// The threads of a block copy the box together. Given `buffer`, they skip what overhangs it.
  ir::Stmt copyLoop(const ir::Expr &corner, const ir::Expr &thread, int64_t threads,
                    const BufferBounds *buffer, ir::LoopIds &ids) const;

  /// For mapped windows, given `facts` about the variables of their boxes.
  bool mayOverflow(const std::vector<ir::Expr> &facts) const;
  bool mayCollideWith(const Window &other, const std::vector<ir::Expr> &facts) const;
};

} // namespace hmppc::lower
