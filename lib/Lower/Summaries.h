#pragma once

#include "hmppc/Analysis/Folds.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Schedule/Schedule.h"

namespace hmppc::lower {

/// A place or a value for each field of a summary, or for each carried scalar.
using Tuple = std::vector<ir::Expr>;

/// Writes the arithmetic of a folded nest's summaries, for the GPU and the CPU alike.
class Summaries {
public:
  Summaries(const ir::Band &axes, const schedule::Segments &plan,
            const analysis::PointsTo &pointsTo, ir::LoopIds &ids);

  const analysis::FoldedBody folded;

  /// Each declares variables in `out`, named with `suffix`. Without `values`, a summary is empty.
  Tuple declareSummary(const std::string &suffix, ir::Block &out, const Tuple &values = {}) const;
  Tuple declareScalars(const std::string &suffix, ir::Block &out, const Tuple &values) const;
  /// The carried scalars themselves.
  Tuple scalars() const;

  ir::Block step(const Tuple &summary) const;
  ir::Block join(const Tuple &summary, const Tuple &next) const;
  ir::Block advance(const Tuple &scalars, const Tuple &next) const;
  /// `code` with `scalars` for the carried ones.
  ir::Block carrying(const ir::Block &code, const Tuple &scalars) const;

  /// Whether the cursors that share an array keep apart on their way between these values.
  ir::Expr keepsCursorsApart(const Tuple &first, const Tuple &last) const;

private:
  const ir::Band &axes;
  const analysis::PointsTo &pointsTo;
  ir::LoopIds &ids;
};

/// `tuple[position]`, for a tuple of arrays.
Tuple elementsAt(const Tuple &arrays, const ir::Expr &position);
ir::Block assignAll(const Tuple &places, const Tuple &values);

} // namespace hmppc::lower
