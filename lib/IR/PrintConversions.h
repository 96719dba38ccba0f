#pragma once

#include "hmppc/IR/Expr.h"

#include <utility>

/// Which conversions C and C++ both imply. Each function gives what to print in place of its
/// operand, so that the language arrives at the same value.
namespace hmppc::ir::implied {

/// A narrow bit-field reads as an `int` whatever its declared type; this makes that explicit.
Expr withBitFieldPromoted(const Expr &expr);

Expr byPromotion(const Expr &operand);
Expr byAssignment(const Expr &value);
/// Where only the number matters: a subscript, a shift count, a truth value.
Expr byValue(const Expr &operand);
/// For operands that undergo the usual arithmetic conversions.
std::pair<Expr, Expr> byBalancing(const Expr &left, const Expr &right, bool isComparison);
/// The right side of `place op= ...` that computes `operation`; null if there is none.
Expr byCompoundAssignment(const Expr &place, const Binary &operation);

} // namespace hmppc::ir::implied
