#pragma once

#include "hmppc/IR/Expr.h"

namespace hmppc::ir {

/// The elements from `first` to `last`, both included, whenever `condition` holds. They are counted
/// in innermost elements from the pointer. All three are over the function's scalar parameters
/// and are computed in `long`, and may divide by zero where the quotient does not matter.
struct Span {
  Expr condition;
  Expr first;
  Expr last;
};

/// The function reads nothing outside `read`, and writes nothing outside `written`.
struct Footprint {
  std::vector<Span> read;
  std::vector<Span> written;
};

/// An integer at a constant place in a record parameter, or in the first element behind a pointer
/// parameter that is only read: `grid.nx`, `p->dims[1]`, `*n`. Spans take it as a scalar parameter.
struct StoredInteger {
  Variable name;
  Expr place;
  unsigned parameter;
};

/// What a function may do with the memory behind a pointer parameter.
struct ParameterUse {
  Variable parameter;
  bool isRead = false;
  bool isWritten = false;
  /// Every element within the declared extents is written, and none is read before that.
  bool isOverwritten = false;
  /// Over the parameters: nothing wraps or overflows. What follows is true only if this holds.
  Expr premise;
  /// Nothing if some subscript has no bound.
  std::optional<Footprint> footprint;
  Location unboundedAt; ///< Of the first such access, if that is known.
  /// Both ends of each are sure to be touched, whatever the data. They are known even where the
  /// footprint is not, and may lie beyond the declared extents, which C does not enforce.
  std::vector<Span> touched;
  /// Every element of each is written. Empty if any element may be read before it is written.
  std::vector<Span> filled;
  std::vector<StoredInteger> storedIntegers; ///< Those that the spans and the premise may use.
  /// A parameter that it is compared with, in a way that buffers of their own would falsify.
  Variable comparedWith;
  Location comparedAt;

  // The rest is of a row table.
  /// For each dimension, outermost first: spans of subscripts.
  std::vector<ParameterUse> dimensions;
  /// One use: spans of the elements of the row whose subscripts are `rowIndices`.
  std::vector<ParameterUse> row;
  std::vector<Variable> rowIndices;
  /// Where the address of a row is tested, in a way that a dense copy would falsify.
  std::optional<Location> rowTestedAt;
};

} // namespace hmppc::ir
