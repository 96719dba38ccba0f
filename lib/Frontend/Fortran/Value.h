#pragma once

#include "Import.h"

#include <functional>

namespace hmppc::fortran {

using Subscripts = std::vector<ir::Expr>;

/// What an expression of any rank comes to. An array is a rule for its elements, so nothing is
/// stored that need not be.
struct Value {
  ir::Type type; ///< Of an element.
  /// Fastest first, and over variables that keep their values. A negative one means none. The last
  /// is null if the size is assumed.
  std::vector<ir::Expr> extents;
  /// The element at subscripts that count from 0. It may emit statements.
  std::function<ir::Expr(const Subscripts &)> at;
  std::vector<ir::Expr> origins; ///< The lower bounds of a whole array; else empty.
  bool isPlace = false;          ///< Its elements are in memory, and can be assigned.
  ir::Expr whole;                ///< The array or pointer, if it is all of one.
  /// Of a structure that holds more than plain data. Its components travel apart.
  Path holder;
  /// Null if it is sure to be present.
  std::function<ir::Expr()> presence;

  size_t rank() const { return extents.size(); }
  ir::Expr origin(size_t dimension) const;
  /// A scalar stands for each element of an array.
  ir::Expr element(const Subscripts &subscripts = {}) const;
};

Value scalarValue(const ir::Expr &expr, bool isPlace = false);
/// `base` is an array, or a pointer to its first row.
Value arrayValue(const ir::Expr &base, std::vector<ir::Expr> extents,
                 std::vector<ir::Expr> origins = {});
/// The same elements in the same order, with other extents.
Value reshaped(const Value &source, const std::vector<ir::Expr> &extents);

/// `element[last]...[first]`, less the last `dropped` of the extents.
ir::Type arrayTypeOf(ir::Type element, llvm::ArrayRef<ir::Expr> extents, size_t dropped = 0);

/// flang makes every subscript 64 bits wide. This is the same integer as it was written.
ir::Expr narrowed(const ir::Expr &integer);
ir::Expr atLeastZero(const ir::Expr &extent);
/// How many values lie from `first` to `last`; it may be negative.
ir::Expr countOf(const ir::Expr &first, const ir::Expr &last, const ir::Expr &step = nullptr);
/// A `long`.
ir::Expr sizeOf(llvm::ArrayRef<ir::Expr> extents);
/// A `long`: how many elements come before this one.
ir::Expr offsetOf(const Subscripts &subscripts, llvm::ArrayRef<ir::Expr> extents);
bool areSameIntegers(const ir::Expr &left, const ir::Expr &right);

} // namespace hmppc::fortran
