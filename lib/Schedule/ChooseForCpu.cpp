#include "Sizes.h"
#include "Variants.h"
#include "hmppc/Analysis/Strides.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;

namespace {

/// Twelve of the sixteen 32-byte registers hold results.
constexpr int64_t registerRows = 6;
constexpr int64_t registerRowBytes = 64;
constexpr int64_t rowPanelsPerTile = 8;
constexpr int64_t columnPanelsPerTile = 32;
constexpr int64_t fewestPerSide = 8;
constexpr int64_t leastWorkForTiles = 32768;
/// A sliding window, as in `x[i + k]`, takes far more room in panels than it does as it is.
constexpr int64_t mostPackedElements = int64_t{1} << 27;
constexpr int64_t longestStrip = 512;

} // namespace

std::vector<Variant> chooseCpuTiles(const OpenNest &nest) {
  auto best = findBestContraction(nest);
  if (!best || best->contraction.isRagged())
    return {};
  const analysis::Contraction &contraction = best->contraction;
  auto carried = static_cast<int64_t>(contraction.carried.size());
  int64_t rows = std::max<int64_t>(registerRows / carried, 1);
  int64_t columns = contraction.lanes.width * registerRowBytes / analysis::widestVectorBytes;
  Stmt depth = makeStmt(contraction.depth);
  std::vector<Expr> conditions{
      atLeast(iterationsOf({makeStmt(contraction.rows), makeStmt(contraction.columns), depth}),
              leastWorkForTiles),
      atLeast(tripCount(contraction.depth), fewestPerSide)};
  for (const For &side : {contraction.rows, contraction.columns})
    llvm::append_values(conditions, atLeast(tripCount(side), fewestPerSide),
                        atMost(iterationsOf({makeStmt(side), depth}), mostPackedElements));
  return {{Tiles{{best->row, rows * rowPanelsPerTile, rows},
                 {best->column, columns * columnPanelsPerTile, columns}},
           conjunction(conditions)}};
}

std::vector<Variant> chooseStrips(const OpenNest &nest) {
  bool isFit =
      nest.axes.size() == 1 && nest.hasUnitSteps() && !contains<Label, Goto, Continue>(nest.body());
  analysis::VariableSet perIteration = analysis::changingVariables(nest.body());
  perIteration.insert(nest.axis(0).counter);
  int gain = 0;
  walk(nest.body(), [&](const Stmt &stmt) {
    if (const auto *declaration = stmt->as<Declare>()) {
      isFit &= analysis::isNumber(declaration->variable->type);
      perIteration.insert(declaration->variable);
    }
    const auto *loop = stmt->as<For>();
    if (!loop)
      return;
    for (const Expr &bound : {loop->begin, loop->end})
      isFit &= !analysis::mayTrap(bound) && !analysis::mentionsAny(bound, perIteration);
    if (!contains<For>(loop->body)) {
      std::vector<int> scores =
          analysis::contiguity(withBody(nest.axes.front(), {stmt}), nest.around);
      gain += std::max(scores[0], 0) - std::max(scores[1], 0);
    }
  });
  if (!isFit || gain <= 0)
    return {};
  return {{Strips{longestStrip}, constant(1)}};
}

} // namespace hmppc::schedule
