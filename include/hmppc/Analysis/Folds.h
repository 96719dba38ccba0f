#pragma once

#include "hmppc/Analysis/PointsTo.h"

/// Loops whose iterations are tied only by scalars that they fold terms into: reductions, scans and
/// recurrences. Such a loop can be cut into runs of iterations that are summarised apart.
namespace hmppc::analysis {

struct FoldRules {
  bool mayReorderTerms = true; ///< Of floating-point sums and products.
  bool mayExpand = false;      ///< `a * (b + c)` may become `a * b + a * c` in floating point.
  VariableSet compensated;     ///< Sums to take in two parts.
};

/// How iterations change one scalar.
struct Fold {
  enum class Kind {
    Latest,       ///< `v = x`
    Accumulation, ///< `v = v op x`
    Extreme,      ///< `v = fmax(v, x)`, or `fmin`.
    Compensated,  ///< `v = v + x`
    Linear,       ///< `v = a * v + b`; for integers, in wrapping arithmetic.
    Choice,       ///< `if (x > v) { v = x; where = i; }`
  };

  Kind kind;
  ir::Variable total;
  bool restarts = false; ///< Some updates ignore its value.
  ir::ReduceOp op = ir::ReduceOp::Add;
  bool scales = false; ///< Of a linear fold: some `a` is not 1.
  /// Of a choice, with the candidate on its left.
  ir::BinaryOp comparison = ir::BinaryOp::Greater;
  bool takesUnordered = false;          ///< It is written negated, so a NaN wins.
  std::vector<ir::Variable> companions; ///< What a choice sets along with its total.
};

/// What a run of iterations does to the carried scalars, whatever their values.
struct Summary {
  std::vector<ir::Variable> fields;
  std::vector<ir::Expr> empty; ///< The fields of a run with no iterations.
  /// Takes one more iteration into the fields. Except in a scan, it also makes the body's stores.
  ir::Block step;
  std::vector<ir::Variable> next; ///< The fields of another run, for the two blocks below.
  ir::Block join;                 ///< Takes the next run into the fields.
  ir::Block advance;              ///< Takes the carried scalars over the next run.
  bool commutes = true;           ///< Iterations may be taken in any order.
};

struct FoldedBody {
  std::vector<Fold> folds;
  std::vector<ir::Variable> carried; ///< The totals and their companions.
  /// Some store rests on a carried scalar, so each run is taken again once its start is known.
  bool isScan = false;
  Summary summary;
};

/// The scalars from outside that `body` assigns.
std::vector<ir::Variable> carriedScalars(const ir::Block &body);

/// Or why `body`, which has such scalars, is no fold. Dependences through memory are not examined.
std::variant<FoldedBody, std::string> findFolds(const ir::Block &body, const PointsTo &pointsTo,
                                                const FoldRules &rules);

/// "the maximum 'best' with 'where'"
std::string describe(const Fold &fold);

} // namespace hmppc::analysis
