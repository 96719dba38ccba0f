#include "Window.h"

#include "Common.h"
#include "hmppc/Analysis/Elements.h"
#include "hmppc/Analysis/Satisfiable.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

constexpr int64_t mostUnrolledPasses = 32;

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

/// Which element of the box a thread copies in a pass.
std::vector<Expr> offsetsInBox(const Box &box, const Expr &pass, const Expr &thread,
                               int64_t threads) {
  Expr number = add(multiply(pass, threads), thread);
  int64_t width = box.extents.back();
  size_t rank = box.extents.size();
  // Where a pass covers whole rows, a thread keeps its column from one pass to the next.
  bool keepsColumn = threads % width == 0;
  std::vector<Expr> offsets(rank);
  offsets.back() = rank == 1 ? number : remainder(keepsColumn ? thread : number, width);
  Expr rows = keepsColumn ? add(multiply(pass, threads / width), divide(thread, width))
                          : divide(number, width);
  for (size_t dimension = rank - 1; dimension-- > 0;) {
    bool isOutermost = llvm::all_of(llvm::ArrayRef(box.extents).take_front(dimension),
                                    [](int64_t extent) { return extent == 1; });
    offsets[dimension] = isOutermost ? rows : remainder(rows, box.extents[dimension]);
    rows = divide(rows, box.extents[dimension]);
  }
  return offsets;
}

/// A copy in the background moves 4 or 8 aligned bytes.
Stmt copyElement(const Expr &to, const Expr &from, bool mayBeLate) {
  if (!mayBeLate || !analysis::isNumber(from->type) || from->type->bits < 32)
    return assign(to, from);
  return makeStmt(Primitive{Primitive::Op::StartCopy, {addressOf(to), addressOf(from)}, 1});
}

} // namespace

Expr Window::cellAt(const Point &coordinates) const {
  Expr cell = stage ? index(reference(shared), stage) : reference(shared);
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

Expr Window::corner() const {
  Expr start = constant(0, longType());
  for (auto [low, stride] : llvm::zip(box.low, box.strides))
    start = add(start, multiply(low.toExpr(longType()), stride.toExpr(longType())));
  return simplify(start);
}

Expr Window::liesWithin(const Expr &corner, const BufferBounds &buffer) const {
  std::vector<Expr> fits{lessEqual(buffer.first, corner)};
  Polynomial farthest = Polynomial::atom(corner);
  for (size_t dimension = 0; dimension < box.extents.size(); ++dimension) {
    const Polynomial &stride = box.strides[dimension];
    farthest = farthest + stride * (box.extents[dimension] - 1);
    if (box.extents[dimension] > 1)
      fits.push_back(lessEqual(constant(0), stride.toExpr(longType())));
  }
  fits.push_back(less(farthest.toExpr(longType()), buffer.end));
  return simplify(allOf(fits));
}

Stmt Window::copyLoop(const Expr &corner, const Expr &thread, int64_t threads,
                      const BufferBounds *buffer, LoopIds &ids) const {
  Variable pass = makeVariable("pass", intType());
  std::vector<Expr> offsets = offsetsInBox(box, reference(pass), thread, threads);
  Block copy;
  Point coordinates;
  Expr position = corner;
  for (size_t dimension = 0; dimension < offsets.size(); ++dimension) {
    constexpr std::array names = {"column", "row", "plane"};
    const char *name = names[std::min(offsets.size() - 1 - dimension, names.size() - 1)];
    Expr offset = simplify(offsets[dimension]);
    offset = box.extents[dimension] == 1 ? constant(0) : declareAs(name, offset, copy);
    coordinates.push_back(box.low[dimension] + Polynomial::of(offset));
    position = add(position, multiply(offset, box.strides[dimension].toExpr(longType())));
  }
  position = buffer ? declareAs("at", simplify(position), copy) : position;
  Expr isInside = buffer ? allOf({lessEqual(buffer->first, position), less(position, buffer->end)})
                         : constant(1);
  Expr elements = convert(reference(array), pointerTo(innermostElement(array->type)));
  append(copy, guard(isInside, {copyElement(cellAt(coordinates), index(elements, position),
                                            stage != nullptr)}));

  Expr number = add(multiply(reference(pass), threads), thread);
  if (box.volume() % threads != 0)
    copy = guard(less(number, constant(box.volume())), copy);
  int64_t passes = llvm::divideCeilSigned(box.volume(), threads);
  bool isUnrolled = passes == 1 || (!buffer && passes <= mostUnrolledPasses);
  return countTo(pass, constant(passes), copy, ids,
                 isUnrolled ? LoopMode::Unrolled : LoopMode::Serial);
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
