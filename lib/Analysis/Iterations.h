#pragma once

#include "IntegerSets.h"
#include "Widening.h"

#include <llvm/ADT/ArrayRef.h>

namespace hmppc::analysis {

/// Both ends are included. They are `long`s over the parameters.
struct Interval {
  ir::Expr low;
  ir::Expr high;
};

/// The iterations in which something happens, and the values that expressions take in them. All
/// expressions are widened (Widening.h). Results mean something only where `condition` holds.
/// Throws as `IntegerSets` does.
class Iterations {
public:
  /// `counters` are the sided variables of `sets`.
  Iterations(IntegerSets &sets, const VariableSet &counters)
      : sets(&sets), counters(&counters), points(sets.everything()) {}

  /// Copying a set may throw, so there are no moves, which must not.
  Iterations(const Iterations &) = default;
  Iterations &operator=(const Iterations &) = default;

  void constrain(const ir::Expr &condition);
  bool isEmpty() const { return points.is_empty(); }
  /// False once a constraint is not affine in the counters; there may then be fewer iterations.
  bool isExact() const { return isAffine; }
  /// Over the parameters: there are iterations. Null if the IR cannot say it.
  ir::Expr condition() const;

  bool varies(const ir::Expr &expr) const;
  bool isQuasiAffine(const ir::Expr &expr) const;
  /// Holds every value of `expr`. Nothing if it has no bound.
  std::optional<Interval> rangeOf(const ir::Expr &expr);
  /// Whether some iteration gives each end of that range.
  bool attainsRangeOf(const ir::Expr &expr);
  /// Whether the iterations are all the combinations of the values in these counters' ranges.
  bool isBox(const std::vector<ir::Variable> &own);

  /// These are false, or leave the choice to run time, unless there is a proof.
  bool isNeverNegative(const ir::Expr &expr);
  ir::Expr least(const ir::Expr &first, const ir::Expr &second);
  ir::Expr greatest(const ir::Expr &first, const ir::Expr &second);
  ir::Expr magnitude(const ir::Expr &expr);

private:
  /// `scale` is over the parameters. `factor` is quasi-affine, or else a product or an operation.
  struct Part {
    ir::Polynomial scale;
    ir::Polynomial factor;
  };

  /// Gives what is left, which is over the parameters.
  ir::Polynomial split(const ir::Expr &expr, std::vector<Part> &parts) const;
  bool isOpaque(const IntegerSets::Unknown &unknown) const;
  isl::set parameterValues() const;
  /// Null if there is none.
  isl::pw_aff extreme(const isl::pw_aff &value, bool isGreatest) const;
  std::optional<Interval> rangeOfFactor(const ir::Polynomial &factor);
  std::optional<Interval> rangeOfProduct(llvm::ArrayRef<ir::Expr> factors);
  std::optional<Interval> rangeOfOperation(const ir::Expr &expr);
  std::optional<Interval> rangeOfOperation(ir::BinaryOp op, const Interval &left,
                                           const Interval &right);
  Interval product(const Interval &left, const Interval &right);
  bool isAlwaysAtLeast(const ir::Polynomial &value, int64_t bound) const;

  IntegerSets *sets;
  const VariableSet *counters;
  isl::set points;
  bool isAffine = true;
  std::vector<ir::Expr> otherTests; ///< Of floating-point numbers, and for null pointers.
  std::vector<std::pair<ir::Polynomial, std::optional<Interval>>> knownRanges;
};

ir::Polynomial productOf(llvm::ArrayRef<ir::Expr> factors, int64_t coefficient = 1);

/// With like terms collected.
ir::Expr tidy(const ir::Expr &expr);

} // namespace hmppc::analysis
