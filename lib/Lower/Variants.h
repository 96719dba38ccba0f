#pragma once

#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/IR/Clone.h"
#include "hmppc/IR/Loops.h"
#include "hmppc/Schedule/Schedule.h"

/// The kernels for the variants of a nest. Each builder takes the band of the nest's axes.
namespace hmppc::lower {

struct BuiltKernel {
  std::string role; ///< For its name.
  ir::Block body;
  std::array<int64_t, 3> threads = {1, 1, 1};
  std::array<ir::Expr, 3> blocks; ///< Over variables from outside the nest. Null for 1.
  int64_t residentBlocks = 0;
  ir::Block onHost; ///< Declarations for the body and the grid.
  /// Threads read each other's stores across barriers, which `restrict` would deny.
  bool sharesStores = false;
};

struct VariantContext {
  const schedule::Schedule &schedule;
  const analysis::PointsTo &pointsTo;
  ir::LoopIds &ids;
};

BuiltKernel buildKernel(const ir::Band &axes, const schedule::Tiles &tiles,
                        const VariantContext &context);
BuiltKernel buildKernel(const ir::Band &axes, const schedule::Sweep &sweep,
                        const VariantContext &context);
BuiltKernel buildKernel(const ir::Band &axes, const schedule::Transposition &transposition,
                        const VariantContext &context);
BuiltKernel buildKernel(const ir::Band &axes, const schedule::Teams &teams,
                        const VariantContext &context);

/// A contraction whose sum is cut into parts: the first kernel leaves one result for each part in
/// `partials`, and the second finishes.
struct SplitKernels {
  ir::Variable partials;
  BuiltKernel parts;
  BuiltKernel finish;
};

SplitKernels buildSplitKernels(const ir::Band &axes, const schedule::Tiles &tiles,
                               const VariantContext &context);

/// To be launched in order.
struct SegmentKernels {
  ir::Block scratch; ///< Declarations of constant size.
  std::vector<BuiltKernel> kernels;
};

SegmentKernels buildSegmentKernels(const ir::Band &axes, const schedule::Segments &segments,
                                   const VariantContext &context);

/// `elementsIn` gives a host value. The first kernel's host code declares further scratch memory.
SegmentKernels buildRowKernels(const ir::Band &axes, const schedule::Rows &rows,
                               const VariantContext &context,
                               llvm::function_ref<ir::Expr(const ir::Variable &)> elementsIn);

/// For a grid whose X and Y cut two axes into tiles: gives Z to the remaining axis, if there is
/// one.
void placeBatchAxis(const ir::Band &axes, size_t row, size_t column, BuiltKernel &kernel);

/// Declares the first counter of the block's tile along `gridAxis`, and sets the grid's extent.
ir::Expr placeTile(const ir::For &loop, int64_t tile, unsigned gridAxis, BuiltKernel &kernel);

} // namespace hmppc::lower
