#pragma once

#include "Kernel.h"

namespace hmppc::lower {

/// Writes the code with which the threads of a block fill windows. All of it stands between pairs
/// of barriers.
class Filler {
public:
  Filler(ir::Expr thread, int64_t threads, const KernelContext &context)
      : thread(std::move(thread)), threads(threads), context(context) {}

  ir::Block fill(const std::vector<Window> &windows) const;

  /// For the windows of a pipelined `loop`: what comes before it, and starts its first copies.
  ir::Block prime(const ir::For &loop, int64_t stages, const std::vector<Window> &windows) const;
  /// What begins each of its iterations: starts the copy for a later one, and awaits its own.
  ir::Block advance(const ir::For &loop, int64_t stages, const std::vector<Window> &windows) const;

private:
  ir::Block copies(const std::vector<Window> &windows) const;
  ir::Block startBatch(const ir::For &loop, const ir::Expr &counter, const ir::Expr &stage,
                       std::vector<Window> windows) const;

  ir::Expr thread;
  int64_t threads;
  const KernelContext &context;
};

/// The stage that the current iteration of a pipelined loop reads.
ir::Expr stageOf(const ir::For &loop, int64_t stages);

} // namespace hmppc::lower
