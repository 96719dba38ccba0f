#include "hmppc/Transform/TileFronts.h"

#include "hmppc/Analysis/Effects.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"
#include "hmppc/Transform/Rewrites.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::transform {

using namespace ir;

namespace {

constexpr int64_t tileRows = 16;
constexpr int64_t tileWidth = 128;

Stmt counted(const Variable &counter, const Expr &begin, const Expr &end, Block body,
             const Location &location, LoopIds &ids) {
  return makeStmt(For{ids.next(), counter, simplify(begin), simplify(end), 1, std::move(body)},
                  location);
}

/// Whether a row would mostly wait for its own last result. A core overlaps the waits of a front's
/// rows, at the price of strided accesses.
bool hasLongLatency(const Block &body) {
  bool isSlow = false;
  walkExprs(body,
            [&](const Expr &expr) { isSlow |= expr->is<Binary>() && expr->type->isFloating(); });
  return isSlow;
}

/// The iterations of the tile in row `tile` and column `position`. `columns` covers every row's.
Block runTile(const Band &band, const For &columns, int64_t weight, const Expr &tile,
              const Expr &position, LoopIds &ids) {
  const For &outer = loopOf(band.front());
  const For &inner = loopOf(band.back());
  Block out;
  Expr firstRow = declareAs("first_row", multiply(tile, tileRows), out);
  Expr rows = declareAs(
      "rows", simplify(minimum(constant(tileRows), subtract(tripCount(outer), firstRow))), out);
  Expr firstFront = declareAs("first_front", multiply(position, tileWidth), out);
  Expr fronts = add(tripCount(columns), multiply(add(rows, -1), weight));

  Variable front = makeVariable("front", longType());
  Variable row = makeVariable("row", longType());
  Expr column = subtract(reference(front), multiply(reference(row), weight));
  Expr value = simplify(add(convert(columns.begin, longType()), column));
  Block step =
      guard(allOf({lessEqual(inner.begin, value), less(value, inner.end)}),
            substitute(inner.body, {{inner.counter, convertExactly(value, inner.counter->type)}}));
  step = substitute(step, {{outer.counter, counterAt(outer, add(firstRow, reference(row)))}});
  Location location = band.back()->location;
  auto overRows = [&](const Block &body) {
    return counted(row, constant(0, longType()), rows, body, location, ids);
  };
  auto overFronts = [&](const Block &body) {
    return counted(front, firstFront, minimum(add(firstFront, tileWidth), fronts), body, location,
                   ids);
  };
  if (!hasLongLatency(inner.body)) {
    out.push_back(overRows({overFronts(step)}));
    return out;
  }
  // The front's proof holds for its rows. A new one would assume odd things of `a[i * n + j]`.
  out.push_back(overFronts({changeLoop(overRows(step), [&](For &each) {
    each.requests.push_back({band.front()->location, std::nullopt, true, request::Parallel{}});
  })}));
  return out;
}

} // namespace

std::optional<Stmt> tileFronts(const Stmt &loop, int64_t weight, LoopIds &ids) {
  Band band = bandFrom(loop);
  auto isPlain = [](const Stmt &member) {
    const For &each = loopOf(member);
    return each.step == 1 && !analysis::mayTrap(each.begin) && !analysis::mayTrap(each.end);
  };
  std::optional<Stmt> widened = widen(band.back(), {loop});
  if (!widened || !llvm::all_of(band, isPlain) || weight * tileRows > tileWidth)
    return std::nullopt;
  const For &columns = loopOf(*widened);
  Expr down = divideRoundingUp(tripCount(loopOf(loop)), tileRows);
  Expr across = divideRoundingUp(add(tripCount(columns), weight * (tileRows - 1)), tileWidth);

  // A tile needs the row above up to one column further, so each row starts two waves later.
  Variable wave = makeVariable("wave", longType());
  Variable tile = makeVariable("tile", longType());
  Expr position = subtract(reference(wave), multiply(reference(tile), 2));
  Expr firstTile = maximum(constant(0), divide(add(subtract(reference(wave), across), 2), 2));
  Expr endTile = minimum(down, add(divide(reference(wave), 2), 1));
  Block body = runTile(band, columns, weight, reference(tile), position, ids);
  Stmt tiles = counted(tile, firstTile, endTile, body, loop->location, ids);
  return counted(wave, constant(0, longType()), add(multiply(add(down, -1), 2), across), {tiles},
                 loop->location, ids);
}

} // namespace hmppc::transform
