#include "Common.h"
#include "Variants.h"
#include "hmppc/Analysis/Streams.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

namespace {

constexpr int64_t warpsInBlock = 8;

/// Visits the thread's cells of a square tile, with a warp along the second coordinate.
Stmt overTile(int64_t tile, int64_t lanes, LoopIds &ids,
              llvm::function_ref<Block(const Expr &, const Expr &)> visit) {
  return repeat("slow", tile / warpsInBlock, ids, [&](const Expr &slow) {
    return Block{repeat("fast", tile / lanes, ids, [&](const Expr &fast) {
      return visit(add(threadAlong(1), multiply(slow, warpsInBlock)),
                   add(threadAlong(0), multiply(fast, lanes)));
    })};
  });
}

} // namespace

BuiltKernel buildKernel(const Band &axes, const schedule::Transposition &plan,
                        const VariantContext &context) {
  const For &rows = loopOf(axes[plan.rowAxis]);
  const For &columns = loopOf(axes[plan.columnAxis]);
  const Block &body = loopOf(axes.back()).body;
  const int64_t lanes = std::min(context.schedule.card.warpThreads, plan.tile);
  BuiltKernel kernel{"transposed", {}, {lanes, warpsInBlock, 1}};
  placeBatchAxis(axes, plan.rowAxis, plan.columnAxis, kernel);
  Expr firstRow = placeTile(rows, plan.tile, 1, kernel);
  Expr firstColumn = placeTile(columns, plan.tile, 0, kernel);

  std::vector<Expr> loads =
      analysis::findCrossLoads(body, rows.counter, columns.counter, context.pointsTo);
  std::vector<Expr> tiles;
  for (const Expr &load : loads) {
    // An odd row length puts a column's cells in different banks.
    Type type = arrayOf(arrayOf(load->type, constant(plan.tile + 1)), constant(plan.tile));
    tiles.push_back(
        declareShared(analysis::elementAt(load)->array->name + "_tile", type, kernel.body));
  }

  kernel.body.push_back(
      overTile(plan.tile, lanes, context.ids, [&](const Expr &column, const Expr &row) {
        Block block;
        Substitution at;
        at[rows.counter] =
            declareAs(rows.counter->name, heldWithin(rows, add(firstRow, row)), block);
        at[columns.counter] =
            declareAs(columns.counter->name, heldWithin(columns, add(firstColumn, column)), block);
        for (auto [load, tile] : llvm::zip(loads, tiles))
          block.push_back(assign(cell(tile, {column, row}), substitute(load, at), load->location));
        return block;
      }));
  kernel.body.push_back(makeStmt(Barrier{}));
  kernel.body.push_back(
      overTile(plan.tile, lanes, context.ids, [&](const Expr &row, const Expr &column) {
        Block staged = rewriteExprs(body, [&](const Expr &expr) {
          for (auto [load, tile] : llvm::zip(loads, tiles))
            if (sameExpr(expr, load))
              return cell(tile, {column, row});
          return expr;
        });
        Block block{declare(rows.counter, add(firstRow, row)),
                    declare(columns.counter, add(firstColumn, column))};
        append(block, guard(allOf({less(reference(rows.counter), rows.end),
                                   less(reference(columns.counter), columns.end)}),
                            staged));
        return block;
      }));
  return kernel;
}

} // namespace hmppc::lower
