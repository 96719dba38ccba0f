#pragma once

#include "hmppc/IR/Stmt.h"

#include <llvm/ADT/STLFunctionalExtras.h>

/// The forms of a single update of a scalar.
namespace hmppc::analysis {

struct LinearUpdate {
  ir::Expr factor;       ///< Null for 1.
  ir::Expr offset;       ///< Null if there is none.
  bool restarts = false; ///< There is only an offset.
};

/// In which `linearUpdate` computes: unsigned for an integer, so that partial results may wrap.
ir::Type ringOf(const ir::Type &number);

/// `value` as `factor * total + offset`, where neither part mentions `total`.
std::optional<LinearUpdate> linearUpdate(const ir::Expr &value, const ir::Variable &total);

/// `factor * value + offset`
ir::Expr applied(const LinearUpdate &update, const ir::Expr &value);

/// A test of a candidate against the best so far.
struct Contest {
  ir::Variable best;
  ir::Expr candidate;      ///< As it is compared.
  ir::BinaryOp comparison; ///< With the candidate on its left.
  bool takesUnordered = false;
};

/// `test` as such a contest, if one side is a variable that `isBest` accepts.
std::optional<Contest> contestOf(const ir::Expr &test,
                                 llvm::function_ref<bool(const ir::Variable &)> isBest);

/// Without the conversions that keep every value.
ir::Expr withoutWidening(ir::Expr expr);

} // namespace hmppc::analysis
