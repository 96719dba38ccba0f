#pragma once

#include "Variants.h"
#include "hmppc/Analysis/Rows.h"

namespace hmppc::lower {

/// A row's terms are cut into units of a few, and an empty row counts as one. The units of all rows
/// stand in a line, which is cut into equal spans. Two kernels lay it out:
///
///     measure:   counts the units of each tile of rows, within a stretch of tiles for each warp
///     offsets:   one block finds where each stretch starts in the line
class RowUnits {
public:
  /// A constant, so that the order of terms does not rest on the card.
  static constexpr int64_t mostSpans = 65536;
  static constexpr int64_t longestSpan = 1 << 29;

  /// Adds the kernels to `built`. `entries` is the host's guess at the number of terms.
  RowUnits(const ir::For &outer, const analysis::SparseRow &row, int64_t unit,
           const ir::Expr &entries, const schedule::Card &card, ir::LoopIds &ids,
           SegmentKernels &built);

  /// `code`, which is part of a row's body, for the row with this number.
  ir::Block atRow(const ir::Block &code, const ir::Expr &number) const;
  /// 0 beyond the last row.
  ir::Expr unitsOf(const ir::Expr &number, ir::Block &out) const;
  /// The number of a row that starts shortly before `place`, or there, and where it starts.
  std::pair<ir::Expr, ir::Expr> rowBefore(const ir::Expr &place, ir::Block &out) const;

  ir::Expr rows;  ///< For the host,
  ir::Expr spans; ///< as is this. The last of them may be empty.
  ir::Expr length;
  ir::Expr spanLength;
  /// No row is worth sharing among lanes, or the spans would be too long to count in an `int`.
  ir::Expr keepsRowsWhole;

private:
  BuiltKernel measure() const;
  BuiltKernel offsets() const;

  const ir::For &outer;
  const analysis::SparseRow &row;
  int64_t unit;
  const schedule::Card &card;
  ir::LoopIds &ids;
  ir::Expr tiles;
  ir::Expr tilesPerStretch;
  ir::Expr stretches;
  ir::Expr tileStarts;    ///< Within their stretches.
  ir::Expr stretchStarts; ///< At first, their lengths.
  ir::Expr longRows;      ///< Of each stretch: not 0 if it has any.
};

/// Declares an array in the device's memory, and refers to it.
ir::Expr declareScratchArray(const std::string &name, const ir::Type &type, const ir::Expr &count,
                             ir::Block &out);

} // namespace hmppc::lower
