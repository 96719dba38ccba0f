#include "Window.h"

#include "Common.h"
#include "hmppc/Analysis/Satisfiable.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

constexpr int64_t mostUnrolledRounds = 16;

Point anyPointIn(const Box &box, std::vector<Expr> &conditions) {
  Point point;
  for (auto [low, extent] : llvm::zip(box.low, box.extents)) {
    Expr offset = reference(makeVariable("offset", intType()));
    conditions.push_back(lessEqual(constant(0), offset));
    conditions.push_back(less(offset, constant(extent)));
    point.push_back(low + Polynomial::atom(offset));
  }
  return point;
}

std::vector<Expr> subscriptsOf(const Expr &cell) {
  std::vector<Expr> subscripts;
  for (const Index *part = cell->as<Index>(); part; part = part->base->as<Index>())
    subscripts.insert(subscripts.begin(), part->index);
  return subscripts;
}

Expr quotient(const Expr &value, int64_t divisor) {
  return binary(BinaryOp::Divide, value, constant(divisor));
}

Expr remainder(const Expr &value, int64_t divisor) {
  return binary(BinaryOp::Remainder, value, constant(divisor));
}

} // namespace

Expr Window::cellAt(const Point &coordinates) const {
  Expr cell = reference(shared);
  if (!mapping) {
    for (auto [coordinate, low] : llvm::zip(coordinates, box.low))
      cell = index(cell, (coordinate - low).toExpr(intType()));
    return cell;
  }
  Substitution values;
  for (auto [subscript, coordinate] : llvm::zip(mapping->subscripts, coordinates))
    values[subscript] = coordinate.toExpr(subscript->type);
  for (const Expr &function : mapping->indices)
    cell = index(cell, simplify(substitute(function, values)));
  return cell;
}

Stmt Window::fill(const Expr &thread, int64_t threads, const Expr &size, LoopIds &ids) const {
  Variable round = makeVariable("pass", intType());
  Expr number = add(multiply(reference(round), threads), thread);
  int64_t width = box.extents.back();
  size_t rank = box.extents.size();

  // Where a pass covers whole rows, a thread keeps its column from one pass to the next.
  bool keepsColumn = threads % width == 0;
  std::vector<Expr> offsets(rank);
  offsets.back() = rank == 1 ? number : remainder(keepsColumn ? thread : number, width);
  Expr rows = keepsColumn
                  ? add(multiply(reference(round), threads / width), quotient(thread, width))
                  : quotient(number, width);
  for (size_t dimension = rank - 1; dimension-- > 0;) {
    offsets[dimension] = dimension == 0 ? rows : remainder(rows, box.extents[dimension]);
    rows = quotient(rows, box.extents[dimension]);
  }

  Block copy;
  Point coordinates;
  Expr position;
  for (size_t dimension = 0; dimension < rank; ++dimension) {
    const char *name = dimension + 1 == rank ? "column" : dimension + 2 == rank ? "row" : "plane";
    Expr offset = simplify(offsets[dimension]);
    offset = box.extents[dimension] == 1 ? constant(0) : declareAs(name, offset, copy);
    coordinates.push_back(box.low[dimension] + Polynomial::of(offset));
    Expr term =
        multiply(coordinates.back().toExpr(longType()), box.strides[dimension].toExpr(longType()));
    position = position ? add(position, term) : term;
  }
  position = declareAs("at", simplify(position), copy);

  Type element = innermostElement(array->type);
  Type unsignedLong = integerType(64, false);
  Expr isInside = less(convert(position, unsignedLong), convert(size, unsignedLong));
  Expr value = index(convert(reference(array), pointerTo(element)), position);
  // Without a branch, the loads of all passes can be in flight at once.
  if (element->isRecord())
    append(copy, guard(isInside, {assign(cellAt(coordinates), value)}));
  else
    copy.push_back(assign(cellAt(coordinates), select(isInside, value, constant(0, element))));

  if (box.volume() % threads != 0)
    copy = guard(less(number, constant(box.volume())), copy);
  int64_t rounds = llvm::divideCeilSigned(box.volume(), threads);
  return countTo(round, constant(rounds), copy, ids,
                 rounds <= mostUnrolledRounds ? LoopMode::Unrolled : LoopMode::Serial);
}

bool Window::mayOverflow(const std::vector<Expr> &facts) const {
  std::vector<Expr> conditions = facts;
  std::vector<Expr> inRange;
  Type type = shared->type;
  for (const Expr &subscript : subscriptsOf(cellAt(anyPointIn(box, conditions)))) {
    inRange.push_back(lessEqual(constant(0), subscript));
    inRange.push_back(less(subscript, type->extent));
    type = type->element;
  }
  conditions.push_back(logicalNot(allOf(inRange)));
  return analysis::maySatisfy(conditions);
}

bool Window::mayCollideWith(const Window &other, const std::vector<Expr> &facts) const {
  std::vector<Expr> conditions = facts;
  Point own = anyPointIn(box, conditions);
  Point theirs = anyPointIn(other.box, conditions);
  for (auto [left, right] :
       llvm::zip(subscriptsOf(cellAt(own)), subscriptsOf(other.cellAt(theirs))))
    conditions.push_back(equal(left, right));
  if (array == other.array) {
    std::vector<Expr> sameElement;
    for (auto [left, right] : llvm::zip(own, theirs))
      sameElement.push_back(equal(left.toExpr(longType()), right.toExpr(longType())));
    conditions.push_back(logicalNot(allOf(sameElement)));
  }
  return analysis::maySatisfy(conditions);
}

} // namespace hmppc::lower
