#include "Sizes.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Polynomial.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/Schedule/Schedule.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

Expr real(const Expr &count) {
  if (auto value = constantValue(count))
    return constant(*value, floatingType(64));
  const auto *widening = count->as<Convert>();
  return convert(widening && preservesValue(count) ? widening->operand : count, floatingType(64));
}

std::optional<double> knownSize(const Expr &size) {
  if (const auto *known = size->as<FloatingConstant>())
    return known->value;
  return std::nullopt;
}

Expr combined(BinaryOp op, const Expr &left, const Expr &right) {
  auto first = knownSize(left);
  auto second = knownSize(right);
  if (first && second)
    return makeExpr(left->type, FloatingConstant{op == BinaryOp::Multiply ? *first * *second
                                                                          : *first + *second});
  if (op == BinaryOp::Multiply && (first == 1 || second == 1))
    return first == 1 ? right : left;
  return binary(op, left, right);
}

/// Whether `stronger` is `weaker`, or the same test with a tighter constant.
bool implies(const Expr &stronger, const Expr &weaker) {
  const auto *first = stronger->as<Binary>();
  const auto *second = weaker->as<Binary>();
  if (!first || !second || first->op != second->op || !sameExpr(first->left, second->left) ||
      !constantValue(first->right) || !constantValue(second->right))
    return sameExpr(stronger, weaker);
  int64_t gap = *constantValue(first->right) - *constantValue(second->right);
  return gap == 0 || first->op == (gap > 0 ? BinaryOp::GreaterEqual : BinaryOp::LessEqual);
}

/// `(long)n - 2 >= 48` => `n >= 50`
Expr compare(BinaryOp op, Expr size, int64_t limit) {
  if (auto known = knownSize(size))
    return constant(op == BinaryOp::LessEqual ? *known <= static_cast<double>(limit)
                                              : *known >= static_cast<double>(limit));
  if (const auto *conversion = size->as<Convert>(); conversion && size->type->isFloating())
    size = conversion->operand;
  if (size->type->isFloating())
    return binary(op, size, constant(limit, size->type));
  Polynomial sum = Polynomial::of(size, Polynomial::Reading::Linear);
  if (sum.terms().size() == 1 && sum.terms().front().coefficient == 1 &&
      sum.terms().front().factors.front()->type->isSigned) {
    size = sum.terms().front().factors.front();
    limit -= sum.constant();
  }
  return simplify(binary(
      op, size,
      constant(limit, llvm::isInt<32>(limit) && size->type->isSigned ? intType() : longType())));
}

/// The length of a loop over a tile or a band, where no edge cuts it short.
std::optional<int64_t> unclippedTrips(const For &loop) {
  for (const Expr &begin : operandsOf(loop.begin, BinaryOp::Max))
    for (const Expr &end : operandsOf(loop.end, BinaryOp::Min))
      if (Polynomial length = Polynomial::of(end) - Polynomial::of(begin);
          loop.step == 1 && length.isConstant())
        return length.constant();
  return std::nullopt;
}

} // namespace

Expr iterationsOf(const Band &loops) {
  Expr product = real(constant(1));
  for (const Stmt &loop : loops)
    product = combined(BinaryOp::Multiply, product, real(tripCount(loopOf(loop))));
  return product;
}

Expr typicalTrips(const For &loop, const Band &around) {
  Expr trips = tripCount(loop);
  for (const Stmt &stmt : llvm::reverse(around)) {
    const auto *outer = stmt->as<For>();
    if (!outer)
      continue;
    if (auto length = unclippedTrips(loop); length && mentions(trips, outer->counter))
      return constant(*length, longType());
    trips = substitute(trips, {{outer->counter, counterAt(*outer, divide(tripCount(*outer), 2))}});
  }
  bool isKnown = !analysis::mayTrap(trips) &&
                 (around.empty() ||
                  !analysis::mentionsAny(trips, analysis::varyingVariables({around.front()})));
  return isKnown ? simplify(trips) : nullptr;
}

Expr typicalWork(const Stmt &stmt, Band around) {
  const auto *loop = stmt->as<For>();
  Expr trips = loop ? typicalTrips(*loop, around) : constant(1);
  if (!trips || stmt->is<While>())
    return nullptr;
  around.push_back(stmt);
  Expr inner;
  bool isKnown = true;
  forEachBlock(stmt, [&](const Block &block) {
    for (const Stmt &each : block) {
      if (!contains<For, While>({each}))
        continue;
      Expr part = typicalWork(each, around);
      isKnown &= part != nullptr;
      if (part)
        inner = inner ? combined(BinaryOp::Add, inner, part) : part;
    }
  });
  if (!isKnown)
    return nullptr;
  return inner ? combined(BinaryOp::Multiply, real(trips), inner) : real(trips);
}

Expr atLeast(const Expr &size, int64_t least) {
  return compare(BinaryOp::GreaterEqual, size, least);
}

Expr atMost(const Expr &size, int64_t most) {
  return compare(BinaryOp::LessEqual, size, most);
}

Expr fitsGrid(const For &loop, int64_t span, bool isAlongX) {
  constexpr int64_t highestEnd = 2'000'000'000;
  constexpr int64_t lowestBegin = -100'000'000;
  std::vector<Expr> conditions;
  if (loop.counter->type->bits == 32)
    conditions = {atMost(loop.end, highestEnd), atLeast(loop.begin, lowestBegin)};
  if (!isAlongX)
    conditions.push_back(atMost(tripCount(loop), span * (mostBlocksInYOrZ - 1)));
  return simplify(allOf(conditions));
}

Expr conjunction(const std::vector<Expr> &conditions) {
  std::vector<Expr> parts;
  for (const Expr &part : conjunctsOf(allOf(conditions))) {
    if (llvm::any_of(parts, [&](const Expr &known) { return implies(known, part); }))
      continue;
    std::erase_if(parts, [&](const Expr &known) { return implies(part, known); });
    parts.push_back(part);
  }
  return simplify(allOf(parts));
}

} // namespace hmppc::schedule
