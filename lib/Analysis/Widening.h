#pragma once

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"

namespace hmppc::analysis {

inline ir::Expr number(int64_t value) {
  return ir::constant(value, ir::longType());
}

/// Holds if `value` lies in the range of `type` wherever `conditions` hold.
struct NoWrap {
  std::vector<ir::Expr> conditions;
  ir::Expr value;
  ir::Type type;
};

/// Rewrites C's integer expressions over parameters and counters as arithmetic in `long`.
/// Each function gives null for an expression that depends on anything else.
class Widener {
public:
  /// `unmoved` has the pointers that only ever point to the start of a buffer.
  Widener(const VariableSet &parameters, const VariableSet &counters, const VariableSet &unmoved)
      : parameters(parameters), counters(counters), unmoved(unmoved) {}

  ir::Expr value(const ir::Expr &expr);
  ir::Expr condition(const ir::Expr &expr);
  /// In values of type `element`, from the start of its buffer to the one that holds `place`.
  ir::Expr offsetOf(const ir::Expr &place, const ir::Type &element);

  /// The results so far are right if all of these hold.
  std::vector<NoWrap> premises;

private:
  /// Equal to the value but for multiples of the size of its type's range.
  ir::Expr congruent(const ir::Expr &expr);
  ir::Expr congruent(const ir::Binary &node, const ir::Type &type);
  ir::Expr wrapped(const ir::Expr &number, const ir::Type &type);
  ir::Expr comparison(const ir::Binary &node);
  ir::Expr choice(const ir::Select &node, ir::ExprMapper arm);
  ir::Expr where(const ir::Expr &holds, llvm::function_ref<ir::Expr()> widen);
  ir::Expr offsetBehind(const ir::Expr &pointer, const ir::Type &element);

  const VariableSet &parameters;
  const VariableSet &counters;
  const VariableSet &unmoved;
  std::vector<ir::Expr> path;
};

} // namespace hmppc::analysis
