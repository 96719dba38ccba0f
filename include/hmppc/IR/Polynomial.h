#pragma once

#include "hmppc/IR/Expr.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace hmppc::ir {

/// A sum of products of opaque integer expressions, over the unbounded integers.
class Polynomial {
public:
  struct Term {
    int64_t coefficient;
    std::vector<Expr> factors; ///< Never empty. Their order means nothing.
  };

  enum class Reading {
    Linear,   ///< A product of two unknowns is one opaque factor.
    Expanded, ///< Products are multiplied out.
    Address,  ///< Also reads unsigned arithmetic, which cannot wrap and stay within an array.
  };

  Polynomial() = default;
  explicit Polynomial(int64_t constant) : offset(constant) {}
  static Polynomial of(const Expr &expr, Reading reading = Reading::Expanded);
  static Polynomial atom(const Expr &expr);

  const std::vector<Term> &terms() const { return sum; }
  int64_t constant() const { return offset; }
  bool isConstant() const { return sum.empty(); }
  bool isZero() const { return sum.empty() && offset == 0; }
  size_t degree() const;
  /// Whether it adds an `unsigned` that may stand for a negative number. Two such sums can be
  /// compared, but neither can be evaluated.
  bool mayHaveWrapped() const;

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  Polynomial operator*(int64_t factor) const { return *this * Polynomial(factor); }
  bool operator==(const Polynomial &other) const { return (*this - other).isZero(); }

  /// `c` such that this is `c * variable + rest` and neither mentions the variable.
  std::optional<Polynomial> coefficientOf(const Variable &variable) const;

  /// Some quotient and remainder with `*this == quotient * divisor + remainder`, the remainder
  /// holding as little of the divisor as it can.
  std::pair<Polynomial, Polynomial> divide(const Polynomial &divisor) const;

  /// For a value that fits the signed `type`.
  Expr toExpr(const Type &type) const;

  static bool sameFactors(const std::vector<Expr> &left, const std::vector<Expr> &right);

private:
  void addTerm(int64_t coefficient, const std::vector<Expr> &factors);

  std::vector<Term> sum;
  int64_t offset = 0;
};

/// Whether `conversion` gives the same number as its operand.
bool preservesValue(const Expr &conversion);

} // namespace hmppc::ir
