#include "RowUnits.h"

#include "Common.h"
#include "Warp.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

namespace hmppc::lower {

using namespace ir;
using schedule::fullBlockThreads;

namespace {

/// A multiple of every warp's width, as is the shortest span.
constexpr int64_t rowsInTile = 128;
constexpr int64_t stretchesPerThread = 8;
constexpr int64_t mostStretches = stretchesPerThread * fullBlockThreads;
constexpr int64_t shortestSpan = 128;
constexpr int64_t unitsInShortRow = 2;

Expr wide(int64_t value) {
  return constant(value, longType());
}

} // namespace

RowUnits::RowUnits(const For &outer, const analysis::SparseRow &row, int64_t unit,
                   const Expr &entries, const schedule::Card &card, LoopIds &ids,
                   SegmentKernels &built)
    : outer(outer), row(row), unit(unit), card(card), ids(ids) {
  Block onHost;
  rows = declareAs("rows", simplify(maximum(tripCount(outer), wide(0))), onHost);
  tiles = declareAs("tiles", divideRoundingUp(rows, rowsInTile), onHost);
  tilesPerStretch =
      declareAs("tiles_per_stretch", simplify(add(divide(tiles, mostStretches), 1)), onHost);
  stretches = declareAs("stretches", simplify(divideRoundingUp(tiles, tilesPerStretch)), onHost);
  Expr wanted = add(divide(add(rows, divide(entries, unit)), shortestSpan), 1);
  spans = declareAs("spans", simplify(minimum(wanted, wide(mostSpans))), onHost);
  tileStarts = declareScratchArray("tile_starts", longType(), tiles, onHost);

  auto scalar = [&](const std::string &name, const Type &type) {
    return index(declareScratchArray(name, type, wide(1), built.scratch), constant(0));
  };
  stretchStarts =
      declareScratchArray("stretch_starts", longType(), wide(mostStretches), built.scratch);
  longRows = declareScratchArray("long_rows", intType(), wide(mostStretches), built.scratch);
  length = scalar("all_units", longType());
  spanLength = scalar("span_length", longType());
  keepsRowsWhole = scalar("keeps_rows_whole", intType());
  built.kernels = {measure(), offsets()};
  built.kernels.front().onHost = onHost;
}

Block RowUnits::atRow(const Block &code, const Expr &number) const {
  Block block{declare(outer.counter, counterAt(outer, number))};
  append(block, code);
  return clone(block, {}, ids);
}

/// Unlike a branch, taking the last row again in vain lets several rows' loads go together.
Expr RowUnits::unitsOf(const Expr &number, Block &out) const {
  Expr units = declareMutable("units", wide(1), out);
  Expr own = maximum(divideRoundingUp(tripCount(loopOf(row.loop)), unit), wide(1));
  append(out, atRow(analysis::replacingLoop(row.toBounds, row.loop, {assign(units, own)}),
                    minimum(number, add(rows, -1))));
  out.push_back(assign(units, select(less(number, rows), units, wide(0))));
  return units;
}

std::pair<Expr, Expr> RowUnits::rowBefore(const Expr &place, Block &out) const {
  auto search = [&](const std::string &name, const Expr &starts, const Expr &first, const Expr &end,
                    const Expr &wanted) {
    Expr found = declareMutable(name, first, out);
    Expr beyond = declareMutable("beyond", end, out);
    Block body;
    Expr middle = declareAs("middle", divide(add(found, beyond), 2), body);
    append(body, guard(lessEqual(index(starts, middle), wanted), {assign(found, middle)},
                       {assign(beyond, middle)}));
    out.push_back(makeStmt(While{less(add(found, 1), beyond), body}));
    return found;
  };
  Expr stretch =
      search("stretch", stretchStarts, constant(0), convertExactly(stretches, intType()), place);
  Expr start = declareAs("start", index(stretchStarts, stretch), out);
  Expr first = multiply(stretch, tilesPerStretch);
  Expr tile = search("tile", tileStarts, first, minimum(add(first, tilesPerStretch), tiles),
                     subtract(place, start));
  return {multiply(tile, rowsInTile), add(start, index(tileStarts, tile))};
}

BuiltKernel RowUnits::measure() const {
  BuiltKernel kernel = kernelOfWarps("measure", stretches, card);
  Warp warp(kernel, card, ids);
  Block &out = kernel.body;
  Expr total = declareMutable("length", wide(0), out);
  Expr hasLongRow = declareMutable("has_long_row", constant(0), out);
  Expr first = multiply(warp.inGrid, tilesPerStretch);
  Expr end = minimum(add(first, tilesPerStretch), tiles);
  out.push_back(serially("tile", first, end, ids, [&](const Expr &tile) {
    Block body;
    Expr sum = declareMutable("sum", wide(0), body);
    body.push_back(repeat("group", rowsInTile / warp.threads, ids, [&](const Expr &group) {
      Block block;
      Expr inTile = add(multiply(group, warp.threads), warp.lane);
      Expr units = unitsOf(add(multiply(tile, rowsInTile), inTile), block);
      Expr isLong = less(wide(unitsInShortRow), units);
      append(block, {increase(sum, units),
                     assign(hasLongRow, binary(BinaryOp::BitOr, hasLongRow, isLong))});
      return block;
    }));
    warp.scan(sum, body);
    append(body, warp.forFirstLane({assign(index(tileStarts, tile), total)}));
    body.push_back(increase(total, sum));
    return body;
  }));
  warp.scan(hasLongRow, out);
  append(out, warp.forFirstLane({assign(index(stretchStarts, warp.inGrid), total),
                                 assign(index(longRows, warp.inGrid), hasLongRow)}));
  return kernel;
}

BuiltKernel RowUnits::offsets() const {
  BuiltKernel kernel{"offsets", {}, {fullBlockThreads, 1, 1}};
  Warp warp(kernel, card, ids);
  Block &out = kernel.body;
  Variable starts = makeVariable("own_starts", arrayOf(longType(), {stretchesPerThread}));
  out.push_back(declare(starts));
  auto stretchAt = [&](const Expr &own) {
    return add(multiply(threadAlong(0), stretchesPerThread), own);
  };
  Expr sum = declareMutable("sum", wide(0), out);
  Expr hasLongRow = declareMutable("has_long_row", constant(0), out);
  out.push_back(repeat("own", stretchesPerThread, ids, [&](const Expr &own) {
    auto take = [&](const Expr &total, const Expr &array) {
      return increase(total, select(less(stretchAt(own), stretches), index(array, stretchAt(own)),
                                    constant(0, total->type)));
    };
    return Block{assign(index(reference(starts), own), sum), take(sum, stretchStarts),
                 take(hasLongRow, longRows)};
  }));
  Expr before = warp.scanBlock(sum, out);
  warp.scanBlock(hasLongRow, out);
  out.push_back(repeat("own", stretchesPerThread, ids, [&](const Expr &own) {
    Expr start = add(before, index(reference(starts), own));
    return guard(less(stretchAt(own), stretches),
                 {assign(index(stretchStarts, stretchAt(own)), start)});
  }));

  Block results;
  Expr steps = add(divide(sum, multiply(spans, warp.threads)), 1);
  Expr span = declareAs("span", multiply(steps, warp.threads), results);
  Expr isWhole = binary(BinaryOp::Or, logicalNot(hasLongRow), less(wide(longestSpan), span));
  append(results, {assign(length, sum), assign(spanLength, span), assign(keepsRowsWhole, isWhole)});
  append(out, guard(equal(threadAlong(0), constant(0)), results));
  return kernel;
}

Expr declareScratchArray(const std::string &name, const Type &type, const Expr &count, Block &out) {
  Variable array = makeVariable(name, pointerTo(type));
  out.push_back(declareScratch(array, count));
  return reference(array);
}

} // namespace hmppc::lower
