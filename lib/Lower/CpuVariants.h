#pragma once

#include "Variants.h"

/// The CPU's code for the variants of a nest. Each takes the band of the nest's axes.
namespace hmppc::lower {

ir::Block lowerForCpu(const ir::Band &axes, const schedule::Tiles &tiles,
                      const VariantContext &context);
ir::Block lowerForCpu(const ir::Band &axes, const schedule::Strips &strips,
                      const VariantContext &context);

/// A loop with reductions as one with a partial result for each vector lane. The number of lanes is
/// fixed, so that every machine rounds alike.
ir::Block reduceInLanes(const ir::Stmt &loop, const std::vector<ir::Reduction> &reductions,
                        ir::LoopIds &ids);

ir::Block lowerForCpu(const ir::Band &axes, const schedule::Segments &segments,
                      const VariantContext &context);

/// A loop cut into a number of runs that does not rest on the number of threads, so that what they
/// fold has the same bits on any machine.
class Chunks {
public:
  /// Declares their length and number in `out`. There are at most as many as `wanted`.
  Chunks(ir::Stmt whole, ir::LoopIds &ids, ir::Block &out, const ir::Expr &wanted = nullptr);

  /// With an element for each.
  static ir::Expr declareArray(const std::string &name, const ir::Type &type, ir::Block &out);
  /// `build` gets a chunk's number and its part of the loop.
  ir::Stmt onThreads(llvm::function_ref<ir::Block(const ir::Expr &, const ir::Stmt &)> build) const;
  ir::Stmt inOrder(llvm::function_ref<ir::Block(const ir::Expr &)> build) const;

private:
  static constexpr int64_t most = 256;

  ir::Stmt whole;
  ir::LoopIds &ids;
  ir::Expr trips;
  ir::Expr length;
  ir::Expr count;
};

} // namespace hmppc::lower
