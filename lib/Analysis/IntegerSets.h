#pragma once

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Polynomial.h"

#include <isl/cpp.h>

#include <map>

namespace hmppc::analysis {

/// Questions about dependence speak of two executions of the code.
enum class Side { First, Second };

/// Translates integer expressions to isl. Every unknown is a parameter: a variable, or any part of
/// an expression that is not affine. Throws `isl::exception` when a question passes its quota.
class IntegerSets {
public:
  struct Unknown {
    std::vector<ir::Expr> factors;
    /// Absent if both sides share it.
    std::optional<Side> side;
    std::string name;
  };

  /// The `sided` variables have a value on each side.
  explicit IntegerSets(VariableSet sided);

  void resetQuota();

  isl::set everything() const;
  isl::set nothing() const;
  isl::pw_aff number(int64_t value) const;
  isl::pw_aff value(const Unknown &unknown) const;
  isl::pw_aff value(const ir::Polynomial &polynomial, Side side);
  isl::pw_aff value(const ir::Expr &expr, Side side);
  isl::set holds(const ir::Expr &condition, Side side);
  isl::set holds(const std::vector<ir::Expr> &conditions, Side side);

  bool isSided(const ir::Expr &expr) const { return mentionsAny(expr, sided); }
  std::vector<Unknown> unknownsIn(const isl::set &set) const;

  using Selector = llvm::function_ref<bool(const Unknown &)>;
  bool involves(const isl::set &set, Selector selects) const;
  isl::set eliminate(isl::set set, Selector selects) const;

  /// The condition, computed in 64 bits, that `set` stands for; null if the IR cannot say it.
  ir::Expr toExpr(const isl::set &set) const;
  /// The same for a value, which is wanted only in `context`.
  ir::Expr toExpr(const isl::pw_aff &value, const isl::set &context) const;

private:
  isl::id idOf(const Unknown &unknown) const;
  isl::pw_aff unknown(const std::vector<ir::Expr> &factors, Side side);
  isl::pw_aff factorValue(const ir::Expr &factor, Side side);
  isl::set translate(const ir::Expr &condition, Side side);
  ir::Expr toExpr(const isl::ast_expr &expr) const;

  std::unique_ptr<isl_ctx, decltype(&isl_ctx_free)> context;
  VariableSet sided;
  std::vector<Unknown> unknowns;
  std::map<size_t, std::vector<size_t>> numbersByKey;
  std::map<std::pair<ir::Expr, Side>, isl::set> translated;
};

} // namespace hmppc::analysis
