#include "Sizes.h"
#include "Variants.h"
#include "hmppc/Analysis/Contraction.h"
#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::schedule {

using namespace ir;
using analysis::bytesOf;
using analysis::Contraction;
using analysis::Operand;

namespace {

/// Below this along either loop, most of a tile would be idle.
constexpr int64_t fewestPerSide = 12;
constexpr int64_t mostRegisterBytes = 16;
constexpr int64_t mostStages = 4;
constexpr int64_t longDepth = 1024;
constexpr int64_t shortestPart = 256;

struct Size {
  int64_t tile;
  int64_t registers;
};

/// How many of the stores of the epilogue move by one element with the columns.
int contiguousStores(const Contraction &contraction) {
  int count = 0;
  walk(contraction.epilogue, [&](const Stmt &stmt) {
    const auto *store = stmt->as<Assign>();
    auto element = store ? analysis::elementAt(store->place) : std::nullopt;
    count += element && element->stride(contraction.columns.counter) == 1;
  });
  return count;
}

/// The host picks one variant, and one grid, for all of a batch.
bool isAlikeInEachBatch(const Contraction &contraction, const OpenNest &nest) {
  return llvm::all_of(nest.axes, [&](const Stmt &axis) {
    const Variable &counter = loopOf(axis).counter;
    return counter == contraction.rows.counter || counter == contraction.columns.counter ||
           (!boundsMention(contraction.rows, counter) &&
            !boundsMention(contraction.columns, counter) &&
            !boundsMention(contraction.depth, counter));
  });
}

class TileChooser {
public:
  TileChooser(const OpenNest &nest, Contraction contraction, size_t row, size_t column)
      : nest(nest), card(nest.draft.options.card), contraction(std::move(contraction)), row(row),
        column(column) {}

  std::vector<Variant> run() {
    if (auto widest = transform::widen(makeStmt(contraction.depth), nest.axes))
      depthTrips = tripCount(loopOf(*widest));
    int64_t carriedBytes = 0;
    for (const Variable &variable : contraction.carried)
      carriedBytes += bytesOf(variable->type);
    if (!depthTrips || carriedBytes > mostRegisterBytes)
      return {};

    if (suitsMatrixUnits()) {
      offer(matrixTiles({64, 8}, {128, 8}, 2), fillsCard(64, 128));
      offerSmall(matrixTiles({64, 4}, {64, 8}, 3));
    } else if (carriedBytes == 4 && bytesPerStep(1, 1) == 8) {
      offer(tiles({128, 8}, {128, 16}, 16, 2), fillsCard(128, 128));
      offer(tiles({128, 8}, {32, 4}, 16, 4),
            allOf({atMost(tripCount(contraction.columns), 32), hasEnoughResults()}), false);
      offerSmall(tiles({64, 8}, {64, 4}, 16, 4));
    } else {
      offerSmall(tiles({64, 4}, {64, 4}, 8, 2));
    }
    return variants;
  }

private:
  Tiles tiles(Size rows, Size columns, int64_t depth, int64_t residentBlocks) const {
    return {{row, rows.tile, rows.registers},
            {column, columns.tile, columns.registers},
            depth,
            2,
            residentBlocks};
  }

  /// Of shared memory, for one step of the depth.
  int64_t bytesPerStep(int64_t rows, int64_t columns) const {
    int64_t bytes = 0;
    for (const Operand &operand : contraction.operands)
      bytes += bytesOf(operand.value->type) * (operand.isOfRow ? rows : columns);
    return bytes;
  }

  /// The matrix units take their operands from raw copies, so those must be all that is read.
  bool suitsMatrixUnits() const {
    auto isCopiedWhole = [&](const Operand &operand) {
      size_t reads = 0;
      analysis::forEachRead(operand.value,
                            [&](const Expr &place) { reads += !place->is<Reference>(); });
      return reads == 1 && operand.loads.size() == 1 &&
             sameType(operand.loads.front().place->type, floatingType(64));
    };
    return card.hasDoubleMatrixUnits && nest.draft.options.mayReorderTerms &&
           !contraction.products.empty() && contraction.operands.size() <= 4 &&
           sameType(contraction.carried.front()->type, floatingType(64)) &&
           llvm::all_of(contraction.operands, isCopiedWhole);
  }

  Tiles matrixTiles(Size rows, Size columns, int64_t residentBlocks) const {
    Tiles shape = tiles(rows, columns, 8, residentBlocks);
    int64_t stageBytes = shape.depth * bytesPerStep(rows.tile, columns.tile);
    shape.stages = std::min(mostStages, card.sharedBytesPerBlock / stageBytes);
    shape.usesMatrixUnits = true;
    return shape;
  }

  Expr hasEnoughResults() const {
    return simplify(binary(BinaryOp::Or, atLeast(iterationsOf(nest.axes), card.threads()),
                           atMost(depthTrips, longDepth)));
  }

  /// Few results leave the card idle, unless blocks also share out a long sum.
  void offerSmall(Tiles shape) {
    bool maySplit =
        !contraction.products.empty() && !contraction.slack && !contraction.isRagged() &&
        nest.axes.size() == 2 &&
        (nest.draft.options.mayReorderTerms || contraction.carried.front()->type->isInteger());
    offer(shape, maySplit ? hasEnoughResults() : constant(1));
    if (!maySplit)
      return;
    Expr blocks = multiply(divideRoundingUp(tripCount(contraction.rows), shape.rows.tile),
                           divideRoundingUp(tripCount(contraction.columns), shape.columns.tile));
    Expr wanted = divide(constant(card.multiprocessors * shape.residentBlocks), blocks);
    shape.parts = simplify(maximum(minimum(wanted, divide(depthTrips, shortestPart)), constant(1)));
    offer(shape, constant(1));
  }

  /// Whether each multiprocessor gets several such tiles, most of them full.
  Expr fillsCard(int64_t rows, int64_t columns) const {
    int64_t tiles = card.multiprocessors * (contraction.slack ? 6 : 3) / 2;
    return allOf({atLeast(tripCount(contraction.rows), rows * 3 / 4),
                  atLeast(tripCount(contraction.columns), columns * 3 / 4),
                  atLeast(iterationsOf(nest.axes), tiles * rows * columns)});
  }

  void offer(Tiles shape, Expr suitsSize, bool servesUnaligned = true) {
    constexpr int64_t padding = 4;
    if (nest.isChosen({shape}))
      suitsSize = constant(1);
    const int64_t chosenDepth = nest.draft.choice.unrolling;
    if (!shape.usesMatrixUnits && llvm::is_contained({8, 16, 32}, chosenDepth))
      shape.depth = chosenDepth;
    int64_t bytes = shape.stages * shape.depth *
                    bytesPerStep(shape.rows.tile + padding, shape.columns.tile + padding);
    if (shape.usesMatrixUnits ? shape.stages < 2 : bytes > card.sharedBytesPerBlock)
      return;
    Expr pays = conjunction({suitsSize, atLeast(tripCount(contraction.rows), fewestPerSide),
                             atLeast(tripCount(contraction.columns), fewestPerSide),
                             atLeast(depthTrips, shape.depth)});
    std::vector<Expr> limits;
    for (size_t axis = 0; axis < nest.axes.size(); ++axis) {
      int64_t span = axis == row ? shape.rows.tile : axis == column ? shape.columns.tile : 1;
      limits.push_back(fitsGrid(nest.axis(axis), span, axis == column));
    }
    if (!contraction.isRagged())
      limits.push_back(fitsGrid(contraction.depth, shape.depth, true));
    if (!contraction.alignment.empty()) {
      Tiles inVectors = shape;
      inVectors.usesVectors = true;
      variants.push_back(
          {inVectors, pays, conjunction({allOf(limits), allOf(contraction.alignment)})});
    }
    if (servesUnaligned || contraction.alignment.empty())
      variants.push_back({shape, pays, conjunction(limits)});
  }

  const OpenNest &nest;
  const Card &card;
  Contraction contraction;
  size_t row;
  size_t column;
  Expr depthTrips;
  std::vector<Variant> variants;
};

} // namespace

std::optional<ContractionAxes> findBestContraction(const OpenNest &nest) {
  std::optional<ContractionAxes> best;
  size_t count = nest.hasUnitSteps() ? nest.axes.size() : 0;
  for (size_t column = count; column-- > (nest.keepsLastAxis ? count - 1 : 0);) {
    for (size_t row = count; row-- > 0;) {
      auto found = row == column ? std::nullopt
                                 : analysis::findContraction(nest.axes, row, column,
                                                             nest.draft.options.mayReorderTerms);
      if (found && isAlikeInEachBatch(*found, nest) &&
          (!best || contiguousStores(*found) > contiguousStores(best->contraction)))
        best = {*found, row, column};
    }
  }
  return best;
}

std::vector<Variant> chooseTiles(const OpenNest &nest) {
  auto best = findBestContraction(nest);
  return best ? TileChooser(nest, best->contraction, best->row, best->column).run()
              : std::vector<Variant>();
}

} // namespace hmppc::schedule
