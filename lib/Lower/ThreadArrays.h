#pragma once

#include "Kernel.h"
#include "Launcher.h"

namespace hmppc::lower {

/// Gives each thread of a grid its large arrays in the device's memory. A launch takes only as many
/// blocks as a budget has room for, and the next launch uses the same memory again.
class ThreadArrays {
public:
  /// Makes `axes` number their blocks across launches.
  ThreadArrays(std::vector<GridAxis> &axes, Launcher &launcher);

  /// The launches of `kernel`, which was built for those axes.
  ir::Block launch(BuiltKernel kernel, const Location &location);

private:
  /// The blocks along one axis that a launch takes.
  struct Slice {
    GridAxis axis;
    ir::Variable first;
    ir::Variable most;
  };

  ir::Block withPools(ir::Block kernel, const ir::Expr &slots, ir::Block &out);

  std::vector<Slice> slices; ///< X comes last.
  Launcher &launcher;
};

} // namespace hmppc::lower
