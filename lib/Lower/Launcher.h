#pragma once

#include "Common.h"
#include "Placement.h"
#include "Variants.h"
#include "Window.h"
#include "hmppc/Support/Diagnostics.h"

namespace hmppc::lower {

using Shape = std::array<int64_t, 3>;
using Grid = std::array<ir::Expr, 3>;

Grid oneBlock();

/// Makes kernels of statements, and gives the host what it needs to launch them.
class Launcher {
public:
  Launcher(const ir::Function &codelet, const schedule::Schedule &schedule,
           Diagnostics &diagnostics)
      : codelet(codelet), schedule(schedule), diagnostics(diagnostics), pointsTo(codelet),
        placement(codelet.body, schedule), ids(codelet.body) {}

  ir::Stmt launch(const BuiltKernel &built, const Location &location, const Grid &grid);
  /// Works out the kernel's parameters from its body.
  ir::Stmt launch(ir::Function kernel, const Grid &grid, bool sharesStores);
  /// With the grid that the kernel states.
  void launchBuilt(const BuiltKernel &kernel, const Location &location, ir::Block &out);

  /// The value of `expr` for the host, which may have to wait for the device to give it.
  ir::Expr onHost(const ir::Expr &expr, ir::Block &out);
  /// `expr` over the host's copies of the scalars that live on the device.
  ir::Expr withHostValues(const ir::Expr &expr, ir::Block &out);

  /// Host variables with the bounds of a parameter's buffer.
  BufferBounds elementsIn(const ir::Variable &array);
  bool isWholeBuffer(const ir::Variable &pointer) const;
  /// Nothing if a pointer of the kernel may lead anywhere.
  std::optional<MemoryUse> memoryOf(const ir::Function &kernel) const;

  const ir::Function &codelet;
  const schedule::Schedule &schedule;
  Diagnostics &diagnostics;
  analysis::PointsTo pointsTo;
  Placement placement;
  ir::LoopIds ids;
  Relocation relocation;
  analysis::VariableSet unaliased; ///< Pointers to scratch memory that no other reaches.
  ir::Block prologue;
  bool isPersistent = false; ///< The launches being made are to become parts of one kernel.
  int64_t mostRegisters = 0; ///< For the kernels being made; 0 if free.
  ir::Stmt origin;           ///< Of the kernels being made.

private:
  size_t positionOf(const ir::Variable &variable) const;
  ir::Block withoutBlockDirectives(const ir::Block &body) const;
  void qualifyPointers(ir::Function &kernel, bool sharesStores) const;
  void placeConstants(ir::Function &kernel) const;

  std::map<ir::Variable, BufferBounds> sizes;
};

} // namespace hmppc::lower
