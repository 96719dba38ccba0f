#include "Windows.h"

#include "Common.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::lower {

using namespace ir;
using analysis::Tap;

Expr alignedBelow(const Expr &counter, int64_t width, int64_t phase) {
  if (width == 1)
    return counter;
  return simplify(
      subtract(counter, binary(BinaryOp::Modulo, add(counter, -phase), constant(width))));
}

void Windows::Interval::include(int64_t value) {
  first = std::min(first, value);
  last = std::max(last, value);
}

Windows::Windows(const Block &original, const analysis::Lanes &lanes, Expr first, const For *range,
                 int64_t rows, LoopIds &ids)
    : lanes(lanes), first(std::move(first)), range(range), rows(rows), ids(ids) {
  analysis::StreamedBody streamed = analysis::findStreams(original, lanes);
  body = streamed.body;
  for (const analysis::Stream &stream : streamed.streams)
    plan(windows.emplace_back(Window{stream}));

  // What a sliding piece has brought in is in the caches for the other reads of its array.
  auto slides = [](const Piece &piece) { return piece.steps.last > piece.steps.first; };
  analysis::VariableSet cached;
  for (const Window &window : windows)
    if (llvm::any_of(window.pieces, slides))
      cached.insert(window.stream.element.array);
  for (Window &window : windows)
    for (Piece &piece : window.pieces)
      piece.isAhead &= slides(piece) || !cached.contains(window.stream.element.array);
}

void Windows::plan(Window &window) const {
  const analysis::Stream &stream = window.stream;
  std::map<int64_t, std::map<int64_t, Piece>> byVectorAndStep;
  Interval steps{0, 0};
  for (const Tap &tap : stream.taps) {
    steps.include(tap.step);
    for (int64_t lane = 0; lane < lanes.width; ++lane) {
      int64_t position = stream.misalignment + tap.lane + lane;
      Piece &piece =
          byVectorAndStep[llvm::divideFloorSigned(position, lanes.width)]
              .try_emplace(tap.step,
                           Piece{{position, position}, {tap.step, tap.step}, {lane, lane}})
              .first->second;
      piece.cells.include(position);
      piece.users.include(lane);
    }
  }
  for (const auto &[vector, byStep] : byVectorAndStep) {
    size_t firstPiece = window.pieces.size();
    Piece whole = byStep.begin()->second;
    bool hasSameUsers = true;
    for (const auto &[step, piece] : byStep) {
      // Such pieces share cells, which the loads for rows beyond the march's end would spoil.
      window.pieces.emplace_back(piece).isAhead = false;
      hasSameUsers &= piece.users == whole.users;
      whole.cells.include(piece.cells.first);
      whole.cells.include(piece.cells.last);
      whole.steps.include(step);
    }
    if (hasSameUsers) {
      window.pieces.resize(firstPiece);
      window.pieces.push_back(whole);
    }
  }
  for (Piece &piece : window.pieces) {
    int64_t count = 1;
    while (llvm::divideFloorSigned(piece.cells.first, count) !=
           llvm::divideFloorSigned(piece.cells.last, count))
      count *= 2;
    piece.cells.first -= llvm::mod(piece.cells.first, count);
    piece.cells.last = piece.cells.first + count - 1;
  }

  window.firstStep = steps.first;
  window.firstCell = byVectorAndStep.begin()->first * lanes.width;
  int64_t cells = (byVectorAndStep.rbegin()->first + 1) * lanes.width - window.firstCell;
  Type type = arrayOf(stream.taps.front().standIn->type, constant(cells));
  if (lanes.march && !stream.isWritten)
    type = arrayOf(type, constant(steps.last - steps.first + rows));
  window.registers =
      makeVariable(stream.element.array->name + (stream.isWritten ? "_out" : "_in"), type);
}

Expr Windows::cellOf(const Window &window, const Expr &step, const Expr &position) const {
  Expr row = reference(window.registers);
  if (row->type->element->isArray())
    row = index(row, add(step, -window.firstStep));
  return simplify(index(row, add(position, -window.firstCell)));
}

Expr Windows::placeOf(const Window &window, int64_t step, int64_t position, Substitution at) const {
  analysis::Element element = window.stream.element;
  element.offset = element.offset + window.stream.marchStride * step +
                   Polynomial(position - window.stream.misalignment);
  at[lanes.counter] = first;
  return simplify(substitute(element.place(), at));
}

/// The range is longer than a vector, so it cannot lie between two users.
Expr Windows::isAnyActive(const Interval &users) const {
  std::vector<Expr> conditions;
  bool startsAligned = range && Polynomial::of(range->begin).isConstant() &&
                       llvm::mod((Polynomial::of(range->begin) - lanes.origin).constant(),
                                 lanes.width) <= users.last;
  if (range && users.last < lanes.width - 1 && !startsAligned)
    conditions.push_back(lessEqual(range->begin, add(first, users.last)));
  if (range && users.first > 0)
    conditions.push_back(less(add(first, users.first), range->end));
  return simplify(allOf(conditions));
}

Expr Windows::isActive(const Expr &lane) const {
  if (!range || lanes.width == 1)
    return constant(1);
  Expr counter = add(first, lane);
  Expr hasBegun =
      constantValue(isAnyActive({0, 0})) ? constant(1) : lessEqual(range->begin, counter);
  return simplify(allOf({hasBegun, less(counter, range->end)}));
}

Block Windows::load(const Window &window, const Piece &piece, int64_t step, const Expr &row,
                    const Substitution &at) const {
  Expr cell = cellOf(window, add(row, step), constant(piece.cells.first));
  return guard(isAnyActive(piece.users),
               {copyVector(cell, placeOf(window, step, piece.cells.first, at),
                           piece.cells.last - piece.cells.first + 1)});
}

Block Windows::store(const Window &window, const Substitution &at) const {
  Expr start = placeOf(window, 0, 0, at);
  Block whole{copyVector(start, cellOf(window, nullptr, constant(0)), lanes.width)};
  Expr isWhole =
      simplify(allOf({isAnyActive({0, 0}), isAnyActive({lanes.width - 1, lanes.width - 1})}));
  Variable lane = makeVariable("lane", intType());
  Block one =
      guard(isActive(reference(lane)), {assign(simplify(index(addressOf(start), reference(lane))),
                                               cellOf(window, nullptr, reference(lane)))});
  return guard(isWhole, whole,
               {countTo(lane, constant(lanes.width), one, ids, LoopMode::Unrolled)});
}

/// Whether the body does nothing but compute, and read what any lane would.
bool Windows::isSafeInIdleLanes() const {
  analysis::VariableSet perLane = analysis::varyingVariables(body);
  perLane.insert(lanes.counter);
  for (const Window &window : windows)
    for (const Tap &tap : window.stream.taps)
      perLane.insert(tap.standIn);
  std::vector<Variable> outer = freeVariables(body);
  bool isSafe = !contains<For, While>(body);
  for (const Stmt &top : body) {
    std::vector<Expr> certain;
    forEachOperand(top, [&](const Expr &operand) {
      analysis::forEachCertainLoad(operand, [&](const Expr &load) { certain.push_back(load); });
    });
    walkExprs({top}, [&](const Expr &expr) {
      if (analysis::isPlace(expr) && !expr->is<Reference>())
        isSafe &= !analysis::mentionsAny(expr, perLane) &&
                  (expr->type->isArray() || llvm::is_contained(certain, expr));
      else
        isSafe &= !analysis::mayTrapByItself(expr);
    });
  }
  walk(body, [&](const Stmt &stmt) {
    const auto *assignment = stmt->as<Assign>();
    Variable target = assignment ? referencedVariable(assignment->place) : nullptr;
    auto isItsTap = [&](const Window &window) {
      return window.stream.taps.front().standIn == target;
    };
    isSafe &= !assignment ||
              (target && (!llvm::is_contained(outer, target) || llvm::any_of(windows, isItsTap)));
  });
  return isSafe;
}

void Windows::fixAddresses(Substitution at, const Variable &taken, Block &out) {
  at[lanes.counter] = first;
  Polynomial steps = Polynomial::atom(reference(taken));
  std::vector<std::pair<Polynomial, Polynomial>> strides;
  for (Window &window : windows) {
    analysis::Stream &stream = window.stream;
    const std::string &name = stream.element.array->name;
    auto named = [&](const std::string &suffix, const Polynomial &value) {
      return Polynomial::of(
          declareAs(name + suffix, simplify(substitute(value.toExpr(longType()), at)), out));
    };
    auto stride = llvm::find_if(
        strides, [&](const auto &known) { return known.first == stream.marchStride; });
    if (stride == strides.end())
      stride = strides.insert(stride, {stream.marchStride, named("_stride", stream.marchStride)});
    stream.marchStride = stride->second;
    stream.element.offset = named("_at", stream.element.offset) + stream.marchStride * steps;
  }
}

Block Windows::open(const Substitution &at) const {
  Block block;
  for (const Window &window : windows) {
    if (window.stream.isWritten)
      continue;
    auto mayBeSkipped = [&](const Piece &piece) {
      return !constantValue(isAnyActive(piece.users));
    };
    Expr zeros = llvm::any_of(window.pieces, mayBeSkipped)
                     ? makeExpr(window.registers->type, Aggregate{})
                     : nullptr;
    block.push_back(makeStmt(Declare{window.registers, zeros, Storage::Aligned}));
    for (const Piece &piece : window.pieces)
      for (int64_t step = piece.steps.first; step < piece.steps.last; ++step)
        append(block, load(window, piece, step, constant(0), at));
  }
  return block;
}

Block Windows::loadAhead(const Substitution &at, const Expr &row) const {
  Block block;
  for (const Window &window : windows)
    for (const Piece &piece : window.pieces)
      if (!window.stream.isWritten && piece.isAhead)
        append(block, load(window, piece, piece.steps.last, row, at));
  return block;
}

Block Windows::run(Substitution at, const Expr &row, const Variable &lane) const {
  Block block;
  Block stores;
  Substitution cells;
  for (const Window &window : windows) {
    if (window.stream.isWritten) {
      block.push_back(makeStmt(Declare{window.registers, nullptr, Storage::Aligned}));
      append(stores, store(window, at));
    }
    for (const Piece &piece : window.pieces)
      if (!window.stream.isWritten && !piece.isAhead)
        append(block, load(window, piece, piece.steps.last, row, at));
    for (const Tap &tap : window.stream.taps)
      cells[tap.standIn] = cellOf(window, add(row, tap.step),
                                  add(reference(lane), window.stream.misalignment + tap.lane));
  }
  at.merge(cells);
  at[lanes.counter] = add(first, reference(lane));
  Expr isWanted = isSafeInIdleLanes() ? constant(1) : isActive(reference(lane));
  block.push_back(countTo(lane, constant(lanes.width), guard(isWanted, clone(body, at, ids)), ids,
                          LoopMode::Unrolled));
  append(block, stores);
  return block;
}

Block Windows::slide() const {
  Block block;
  for (const Window &window : windows) {
    // Neighbouring pieces that slide alike move together.
    std::vector<Piece> runs;
    for (const Piece &piece : window.pieces) {
      if (!runs.empty() && runs.back().steps == piece.steps &&
          runs.back().cells.last + 1 == piece.cells.first)
        runs.back().cells.last = piece.cells.last;
      else if (piece.steps.last > piece.steps.first)
        runs.push_back(piece);
    }
    for (const Piece &run : runs) {
      block.push_back(repeat("row", run.steps.last - run.steps.first, ids, [&](const Expr &row) {
        return Block{
            repeat("cell", run.cells.last - run.cells.first + 1, ids, [&](const Expr &cell) {
              Expr step = add(row, run.steps.first);
              Expr position = add(cell, run.cells.first);
              return Block{assign(cellOf(window, step, position),
                                  cellOf(window, add(step, rows), position))};
            })};
      }));
    }
  }
  return block;
}

} // namespace hmppc::lower
