#include "Variants.h"

#include "Common.h"
#include "hmppc/IR/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace hmppc::lower {

using namespace ir;

void placeBatchAxis(const Band &axes, size_t row, size_t column, BuiltKernel &kernel) {
  for (auto [position, stmt] : llvm::enumerate(axes)) {
    if (position == row || position == column)
      continue;
    const For &loop = loopOf(stmt);
    kernel.body.push_back(declare(loop.counter, add(loop.begin, blockAlong(2))));
    kernel.blocks[2] = tripCount(loop);
  }
}

Expr placeTile(const For &loop, int64_t tile, unsigned gridAxis, BuiltKernel &kernel) {
  kernel.blocks[gridAxis] = divideRoundingUp(tripCount(loop), tile);
  Expr block = convert(blockAlong(gridAxis), loop.counter->type);
  return declareAs(loop.counter->name + "_block", add(loop.begin, multiply(block, tile)),
                   kernel.body);
}

} // namespace hmppc::lower
