#include "Value.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::fortran {

using ir::Expr;

Expr Value::origin(size_t dimension) const {
  return origins.empty() ? ir::constant(1) : origins[dimension];
}

Expr Value::element(const Subscripts &subscripts) const {
  return at(rank() == 0 ? Subscripts() : subscripts);
}

Value scalarValue(const Expr &expr, bool isPlace) {
  return {.type = expr->type, .at = [=](const Subscripts &) { return expr; }, .isPlace = isPlace};
}

Value arrayValue(const Expr &base, std::vector<Expr> extents, std::vector<Expr> origins) {
  auto at = [=](const Subscripts &subscripts) {
    return ir::cell(base, {subscripts.rbegin(), subscripts.rend()});
  };
  return {ir::innermostElement(base->type), std::move(extents), at, std::move(origins), true, base};
}

Value reshaped(const Value &source, const std::vector<Expr> &extents) {
  Value result{.type = source.type, .extents = extents, .isPlace = source.isPlace};
  const bool keepsRows =
      source.rank() == extents.size() &&
      std::equal(extents.begin(), extents.end() - 1, source.extents.begin(), areSameIntegers);
  if (keepsRows || source.rank() == 0) {
    result.at = [=](const Subscripts &subscripts) { return source.element(subscripts); };
    result.whole = source.whole;
    return result;
  }
  result.at = [=](const Subscripts &subscripts) {
    Expr rest = offsetOf(subscripts, extents);
    Subscripts own;
    for (const Expr &extent : llvm::drop_end(source.extents)) {
      own.push_back(ir::simplify(ir::remainder(rest, extent)));
      rest = ir::simplify(ir::divide(rest, extent));
    }
    own.push_back(rest);
    return source.at(own);
  };
  return result;
}

ir::Type arrayTypeOf(ir::Type element, llvm::ArrayRef<Expr> extents, size_t dropped) {
  for (const Expr &extent : extents.drop_back(dropped))
    element =
        ir::arrayOf(element, ir::constantValue(extent).value_or(1) > 0 ? extent : ir::constant(1));
  return element;
}

Expr narrowed(const Expr &integer) {
  if (const std::optional<int64_t> known = ir::constantValue(integer))
    return ir::constant(*known, llvm::isInt<32>(*known) ? ir::intType() : ir::longType());
  const auto *conversion = integer->as<ir::Convert>();
  if (conversion && conversion->operand->type->isInteger() && ir::preservesValue(integer))
    return narrowed(conversion->operand);
  return integer->type->bits < 32 ? ir::convert(integer, ir::intType()) : integer;
}

Expr atLeastZero(const Expr &extent) {
  return ir::simplify(ir::maximum(extent, ir::constant(0)));
}

Expr countOf(const Expr &first, const Expr &last, const Expr &step) {
  const Expr stride = step ? step : ir::constant(1);
  if (ir::constantValue(stride) == 1)
    return narrowed(ir::simplify(ir::add(ir::subtract(last, first), 1)));
  const Expr distance = ir::subtract(ir::convert(last, ir::longType()), first);
  if (const std::optional<int64_t> known = ir::constantValue(stride); known && *known < 0)
    return narrowed(
        ir::simplify(ir::divide(ir::subtract(ir::constant(-*known), distance), -*known)));
  return narrowed(ir::simplify(ir::divide(ir::add(distance, stride), stride)));
}

Expr sizeOf(llvm::ArrayRef<Expr> extents) {
  Expr size = ir::constant(1, ir::longType());
  for (const Expr &extent : extents)
    size = ir::multiply(size, atLeastZero(extent));
  return ir::simplify(size);
}

Expr offsetOf(const Subscripts &subscripts, llvm::ArrayRef<Expr> extents) {
  Expr offset = ir::convert(subscripts.back(), ir::longType());
  for (size_t dimension = subscripts.size() - 1; dimension-- > 0;)
    offset = ir::add(ir::multiply(offset, extents[dimension]), subscripts[dimension]);
  return ir::simplify(offset);
}

bool areSameIntegers(const Expr &left, const Expr &right) {
  return left && right && ir::Polynomial::of(left) == ir::Polynomial::of(right);
}

} // namespace hmppc::fortran
