#include "Footprint.h"

#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"
#include "hmppc/Transform/Rewrites.h"
#include "hmppc/Transform/Unroll.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

constexpr size_t mostDimensions = 4;

/// The element of `array` that `place` is or lies in, if its subscripts say which.
Expr elementOf(const Variable &array, Expr place) {
  while (place->is<Index>() || place->is<Member>()) {
    Expr base = place;
    while (const auto *subscripted = base->as<Index>())
      base = subscripted->base;
    if (referencedVariable(base) == array)
      return place;
    place = place->is<Index>() ? place->as<Index>()->base : place->as<Member>()->base;
  }
  return nullptr;
}

Point stridesOf(const Variable &array) {
  Point strides;
  for (Type row = array->type->element; row; row = row->isArray() ? row->element : nullptr)
    strides.push_back(Polynomial::of(analysis::elementCount(row)));
  return strides;
}

} // namespace

int64_t Box::volume() const {
  uint64_t product = 1;
  for (int64_t extent : extents)
    product = llvm::SaturatingMultiply<uint64_t>(product, extent);
  return static_cast<int64_t>(std::min<uint64_t>(product, llvm::maxIntN(32)));
}

std::optional<Box> Box::unite(const Box &other) const {
  if (strides != other.strides)
    return std::nullopt;
  Box both = *this;
  for (size_t dimension = 0; dimension < low.size(); ++dimension) {
    Polynomial distance = other.low[dimension] - low[dimension];
    if (!distance.isConstant())
      return std::nullopt;
    int64_t first = std::min<int64_t>(0, distance.constant());
    both.low[dimension] = low[dimension] + Polynomial(first);
    both.extents[dimension] =
        std::max(extents[dimension], distance.constant() + other.extents[dimension]) - first;
  }
  return both;
}

bool Box::contains(const Box &other) const {
  auto both = unite(other);
  return both && both->extents == extents;
}

BlockScope::BlockScope(analysis::VariableSet changing)
    : changing(changing), varying(std::move(changing)) {}

void BlockScope::spread(const Variable &counter, const Expr &first, int64_t count, int64_t step) {
  Polynomial start = resolve(first);
  Polynomial end = start + Polynomial((count - 1) * step);
  sweeps.push_back({counter, step > 0 ? start : end, step > 0 ? end : start});
  varying.insert(counter);
}

void BlockScope::sweep(const For &loop) {
  if (auto size = transform::tileSize(loop)) {
    spread(loop.counter, loop.begin, *size, loop.step);
    return;
  }
  Polynomial first = resolve(loop.begin);
  Polynomial last = resolve(loop.end) - Polynomial(loop.step > 0 ? 1 : -1);
  sweeps.push_back({loop.counter, loop.step > 0 ? first : last, loop.step > 0 ? last : first});
  varying.insert(loop.counter);
}

void BlockScope::note(const Stmt &stmt) {
  const auto *declaration = stmt->as<Declare>();
  if (!declaration)
    return;
  const auto &[variable, value, storage, bytes] = *declaration;
  if (!value || !isUniform(value))
    varying.insert(variable);
  if (value && variable->type->isInteger() && !changing.contains(variable) &&
      transform::isUniform(value, changing))
    definitions[variable] = substitute(value, definitions);
}

BlockScope BlockScope::inside(const For &loop) const {
  BlockScope inner = *this;
  if (!isUniform(loop.begin) || !isUniform(loop.end))
    inner.varying.insert(loop.counter);
  return inner;
}

bool BlockScope::isUniform(const Expr &expr) const {
  return transform::isUniform(expr, varying);
}

Polynomial BlockScope::resolve(const Expr &expr) const {
  return Polynomial::of(substitute(expr, definitions), Polynomial::Reading::Address);
}

std::optional<Polynomial> BlockScope::bound(Polynomial value, bool greatest) const {
  for (const Sweep &range : llvm::reverse(sweeps)) {
    auto slope = value.coefficientOf(range.counter);
    if (!slope || !slope->isConstant())
      return std::nullopt;
    const Polynomial &end = (slope->constant() > 0) == greatest ? range.greatest : range.least;
    value = value + *slope * (end - Polynomial::atom(reference(range.counter)));
  }
  return isUniform(value.toExpr(longType())) ? std::optional(value) : std::nullopt;
}

std::optional<Box> BlockScope::boxBetween(const Point &first, const Point &last,
                                          const Point &strides) const {
  Box box{{}, {}, strides};
  for (auto [from, to, stride] : llvm::zip(first, last, strides)) {
    auto low = bound(from, false);
    auto high = bound(to, true);
    if (!low || !high || from.mayHaveWrapped() || !isUniform(stride.toExpr(longType())))
      return std::nullopt;
    Polynomial distance = *high - *low;
    if (!distance.isConstant() || distance.constant() < 0)
      return std::nullopt;
    box.low.push_back(*low);
    box.extents.push_back(distance.constant() + 1);
  }
  return box;
}

std::optional<Box> BlockScope::boxOf(const Variable &array,
                                     const std::vector<Range> &ranges) const {
  Point first;
  Point last;
  for (const Range &range : ranges) {
    first.push_back(resolve(range.first));
    last.push_back(resolve(range.last));
  }
  return boxBetween(first, last, stridesOf(array));
}

ArrayRead BlockScope::describe(const Variable &array, const Expr &element, bool findRows) const {
  Point coordinates;
  for (const Expr &subscript : subscriptsOf(element))
    coordinates.push_back(resolve(subscript));
  Point strides = stridesOf(array);
  std::vector<Variable> counters;
  for (const Sweep &range : sweeps)
    counters.push_back(range.counter);

  size_t last = coordinates.size() - 1;
  while (findRows && coordinates.size() < mostDimensions) {
    std::vector<Polynomial> lengths = analysis::rowLengths({coordinates[last]}, counters);
    if (lengths.empty())
      break;
    auto [row, column] = coordinates[last].divide(lengths.front());
    coordinates[last] = column;
    coordinates.insert(coordinates.begin() + last, row);
    strides.insert(strides.begin() + last, strides[last] * lengths.front());
  }
  return {element, coordinates, boxBetween(coordinates, coordinates, strides)};
}

void BlockScope::collect(const Variable &array, const Block &region, bool findRows,
                         std::vector<ArrayRead> &reads) {
  auto noteRead = [&](const Expr &place) {
    if (Expr element = elementOf(array, place))
      reads.push_back(describe(array, element, findRows));
  };
  for (const Stmt &stmt : region) {
    if (!stmt->is<UpdateScratch>())
      forEachOperand(stmt, [&](const Expr &operand) { analysis::forEachRead(operand, noteRead); });
    note(stmt);
    // Nothing that the region declares exists yet where it starts.
    if (const auto *declaration = stmt->as<Declare>())
      varying.insert(declaration->variable);
    forEachBlock(stmt, [&](const Block &inner) {
      BlockScope scope = *this;
      if (const auto *loop = stmt->as<For>())
        scope.sweep(*loop);
      scope.collect(array, inner, findRows, reads);
    });
  }
}

std::vector<ArrayRead> BlockScope::readsOf(const Variable &array, const Block &region,
                                           bool findRows) const {
  std::vector<ArrayRead> reads;
  BlockScope(*this).collect(array, region, findRows, reads);
  return reads;
}

} // namespace hmppc::lower
