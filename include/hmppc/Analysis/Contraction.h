#pragma once

#include "hmppc/Analysis/Streams.h"
#include "hmppc/IR/Loops.h"

namespace hmppc::analysis {

/// A read of memory that moves with both its operand's loop and the depth.
struct OperandLoad {
  ir::Expr place;
  bool runsAlongDepth = false; ///< Rather than along the other loop, or along neither.
  int64_t width = 1;           ///< Of the vectors that it allows, under the tests of alignment.
};

/// A value that many results share: the same for a whole row of them, or for a whole column.
struct Operand {
  ir::Variable standIn;
  ir::Expr value;
  bool isOfRow = true;
  std::vector<OperandLoad> loads;
};

/// `sum += left * right`, or `-=`. The factors are positions among the operands.
struct Product {
  size_t left;
  size_t right;
  bool isSubtracted = false;
};

/// Two parallel loops around a serial one whose every read of memory is invariant in one of the
/// two.
///
///     for row  for column  if (slack >= 0) { prologue; for depth { step } epilogue }
///
/// Unless it is ragged, the parts take the serial loop to run.
struct Contraction {
  /// Without their bodies. The original reads the operands of every row and every column.
  ir::For rows;
  ir::For columns;
  std::optional<ir::Polynomial> slack; ///< Of a triangular nest. It is linear in both counters.
  ir::Block prologue;
  /// Its bounds are linear in both counters. Its body cannot fault but by reading its operands.
  ir::For depth;
  ir::Block step; ///< The same body, with stand-ins for the operands.
  ir::Block epilogue;
  std::vector<Operand> operands;
  std::vector<ir::Variable> carried; ///< What the prologue declares for the others.
  /// Set if the step does nothing but add these to the one carried variable.
  std::vector<Product> products;
  Lanes lanes;                     ///< Neighbouring columns that fill a vector.
  std::vector<ir::Expr> alignment; ///< For the operands' vectors and the lanes' streams.

  const ir::For &loopOf(const Operand &operand) const { return operand.isOfRow ? rows : columns; }
  /// Whether results differ in their range of depths.
  bool isRagged() const;
};

/// `axes` is a rectangular band of parallel loops, of which `row` and `column` pick two; the body
/// names its arrays. With `mayRegroup`, the factors of a product that belong to one side are
/// joined, and a sum of products takes its starting value last.
std::optional<Contraction> findContraction(const ir::Band &axes, size_t row, size_t column,
                                           bool mayRegroup);

} // namespace hmppc::analysis
