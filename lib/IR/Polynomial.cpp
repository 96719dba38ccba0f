#include "hmppc/IR/Polynomial.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace hmppc::ir {
namespace {

using Reading = Polynomial::Reading;

/// Larger numbers stay opaque, so that the product of two never overflows here.
constexpr int64_t largestCoefficient = int64_t{1} << 28;
constexpr size_t mostTerms = 64;
/// A 32-bit unsigned multiplier above this is a hash, which is meant to wrap.
constexpr int64_t largestUnsignedStride = int64_t{1} << 20;

bool isWithin(const Polynomial &polynomial, int64_t limit) {
  auto fits = [&](int64_t value) { return value >= -limit && value <= limit; };
  return fits(polynomial.constant()) && polynomial.terms().size() <= mostTerms &&
         llvm::all_of(polynomial.terms(), [&](const auto &term) { return fits(term.coefficient); });
}

bool mayWrap(const Type &type) {
  return !type->isSigned && type->bits == 32;
}

std::optional<Polynomial> readBinary(const Binary &node, Reading reading) {
  auto operand = [&](const Expr &expr) {
    // In 32 bits, adding 4294967294u is taking 2 away.
    auto value = constantValue(expr);
    return Polynomial::of(value && mayWrap(expr->type) ? constant(*value) : expr, reading);
  };
  auto left = [&] { return operand(node.left); };
  auto right = [&] { return operand(node.right); };
  switch (node.op) {
  case BinaryOp::Add:
    return left() + right();
  case BinaryOp::Subtract:
    return left() - right();
  case BinaryOp::Multiply: {
    Polynomial first = left();
    Polynomial second = right();
    if (reading == Reading::Linear && !first.isConstant() && !second.isConstant())
      return std::nullopt;
    return first * second;
  }
  case BinaryOp::ShiftLeft: {
    auto shift = constantValue(node.right);
    if (reading == Reading::Linear || !shift || *shift < 0 || *shift > 30)
      return std::nullopt;
    return left() * (int64_t{1} << *shift);
  }
  default:
    return std::nullopt;
  }
}

std::optional<Polynomial> read(const Expr &expr, Reading reading) {
  if (!expr->type->isInteger())
    return std::nullopt;
  if (auto value = constantValue(expr)) {
    bool isHuge = !expr->type->isSigned && *value < 0 && reading != Reading::Address;
    return isHuge ? std::nullopt : std::optional(Polynomial(*value));
  }
  if (const auto *conversion = expr->as<Convert>()) {
    const Type &from = conversion->operand->type;
    bool keepsAddress = reading == Reading::Address && from->isInteger() &&
                        expr->type->bits >= std::max(from->bits, 32U);
    if (preservesValue(expr) || keepsAddress)
      return Polynomial::of(conversion->operand, reading);
    return std::nullopt;
  }
  if (!expr->type->isSigned && reading != Reading::Address)
    return std::nullopt;
  if (const auto *unary = expr->as<Unary>(); unary && unary->op == UnaryOp::Negate)
    return Polynomial::of(unary->operand, reading) * -1;
  const auto *node = expr->as<Binary>();
  if (!node || !node->left->type->isInteger())
    return std::nullopt;
  auto result = readBinary(*node, reading);
  if (!result || !mayWrap(expr->type))
    return result;
  bool hasHugeConstant = llvm::any_of(result->terms(), [](const Polynomial::Term &term) {
    return llvm::any_of(term.factors,
                        [](const Expr &factor) { return factor->is<IntegerConstant>(); });
  });
  return !hasHugeConstant && isWithin(*result, largestUnsignedStride) ? result : std::nullopt;
}

/// Such a sum is left unread: simplifying it would read all of it again at each of its terms.
bool isLongChain(const Expr &expr) {
  size_t length = 0;
  for (const auto *node = expr->as<Binary>(); node; node = node->left->as<Binary>())
    if (++length > mostTerms)
      return true;
  return false;
}

/// `factors` without `removed`, if it has them all.
std::optional<std::vector<Expr>> without(std::vector<Expr> factors,
                                         const std::vector<Expr> &removed) {
  for (const Expr &factor : removed) {
    auto found = llvm::find_if(factors, [&](const Expr &own) { return sameExpr(own, factor); });
    if (found == factors.end())
      return std::nullopt;
    factors.erase(found);
  }
  return factors;
}

bool fitsIn(const Type &value, const Type &type) {
  return value->isSigned ? value->bits <= type->bits : value->bits < type->bits;
}

} // namespace

bool preservesValue(const Expr &conversion) {
  const auto &node = *conversion->as<Convert>();
  const Type &from = node.operand->type;
  const Type &to = conversion->type;
  if (!from->isInteger() || !to->isInteger())
    return false;
  return node.keepsValue || (from->bits < to->bits && (to->isSigned || !from->isSigned));
}

Polynomial Polynomial::of(const Expr &expr, Reading reading) {
  auto result = isLongChain(expr) ? std::nullopt : read(expr, reading);
  return result && isWithin(*result, largestCoefficient) ? *result : atom(expr);
}

Polynomial Polynomial::atom(const Expr &expr) {
  Polynomial result;
  result.addTerm(1, {expr});
  return result;
}

bool Polynomial::sameFactors(const std::vector<Expr> &left, const std::vector<Expr> &right) {
  return std::is_permutation(left.begin(), left.end(), right.begin(), right.end(), sameExpr);
}

size_t Polynomial::degree() const {
  size_t highest = 0;
  for (const Term &term : sum)
    highest = std::max(highest, term.factors.size());
  return highest;
}

bool Polynomial::mayHaveWrapped() const {
  return llvm::any_of(sum, [](const Term &term) {
    return term.factors.size() == 1 && term.coefficient > 0 && mayWrap(term.factors.front()->type);
  });
}

void Polynomial::addTerm(int64_t coefficient, const std::vector<Expr> &factors) {
  if (factors.empty()) {
    offset += coefficient;
    return;
  }
  auto like =
      llvm::find_if(sum, [&](const Term &term) { return sameFactors(term.factors, factors); });
  if (like == sum.end())
    like = sum.insert(like, {0, factors});
  like->coefficient += coefficient;
  if (like->coefficient == 0)
    sum.erase(like);
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial result = *this;
  result.offset += other.offset;
  for (const Term &term : other.sum)
    result.addTerm(term.coefficient, term.factors);
  return result;
}

Polynomial Polynomial::operator-(const Polynomial &other) const {
  return *this + other * -1;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial result(offset * other.offset);
  for (const Term &left : sum) {
    for (const Term &right : other.sum) {
      std::vector<Expr> factors = left.factors;
      llvm::append_range(factors, right.factors);
      result.addTerm(left.coefficient * right.coefficient, factors);
    }
    result.addTerm(left.coefficient * other.offset, left.factors);
  }
  for (const Term &right : other.sum)
    result.addTerm(offset * right.coefficient, right.factors);
  return result;
}

std::optional<Polynomial> Polynomial::coefficientOf(const Variable &variable) const {
  Polynomial result;
  for (const Term &term : sum) {
    auto others = without(term.factors, {reference(variable)});
    auto hides = [&](const Expr &factor) { return mentions(factor, variable); };
    if (llvm::any_of(others.value_or(term.factors), hides))
      return std::nullopt;
    if (others)
      result.addTerm(term.coefficient, *others);
  }
  return result;
}

std::pair<Polynomial, Polynomial> Polynomial::divide(const Polynomial &divisor) const {
  Term leading{divisor.offset, {}};
  for (const Term &term : divisor.sum)
    if (term.factors.size() > leading.factors.size())
      leading = term;

  Polynomial quotient;
  Polynomial remainder = *this;
  for (size_t round = 0; round < mostTerms; ++round) {
    Polynomial part(divisor.isConstant() ? remainder.offset / leading.coefficient : 0);
    for (const Term &term : remainder.sum)
      if (auto others = without(term.factors, leading.factors))
        part.addTerm(term.coefficient / leading.coefficient, *others);
    if (part.isZero() || !isWithin(part, largestCoefficient))
      break;
    quotient = quotient + part;
    remainder = remainder - part * divisor;
  }
  return {quotient, remainder};
}

Expr Polynomial::toExpr(const Type &type) const {
  bool fits = llvm::isIntN(type->bits, offset) && llvm::all_of(sum, [&](const Term &term) {
                return llvm::all_of(term.factors,
                                    [&](const Expr &factor) { return fitsIn(factor->type, type); });
              });
  Type working = fits ? type : longType();

  std::vector<Term> ordered;
  for (bool positive : {true, false})
    llvm::copy_if(sum, std::back_inserter(ordered),
                  [&](const Term &term) { return (term.coefficient > 0) == positive; });
  bool startsWithConstant = ordered.empty() || ordered.front().coefficient < 0;
  Expr result = startsWithConstant ? ir::constant(offset, working) : nullptr;
  for (const Term &term : ordered) {
    Expr product;
    for (const Expr &factor : term.factors)
      product = product ? multiply(product, convert(factor, working)) : convert(factor, working);
    product = multiply(product, std::abs(term.coefficient));
    if (!result)
      result = product;
    else if (constantValue(result) == 0)
      result = makeExpr(working, Unary{UnaryOp::Negate, product});
    else
      result = term.coefficient > 0 ? add(result, product) : subtract(result, product);
  }
  return convertExactly(startsWithConstant ? result : add(result, offset), type);
}

} // namespace hmppc::ir
