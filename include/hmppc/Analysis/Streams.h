#pragma once

#include "hmppc/Analysis/Elements.h"

namespace hmppc::analysis {

/// One access of a stream.
struct Tap {
  ir::Variable standIn;
  int64_t step; ///< How many iterations of the marching loop it lies ahead of the stream's element.
  int64_t lane; ///< The same for the loop of the lanes.
};

/// Accesses that neighbouring iterations make to neighbouring elements, a known distance apart.
struct Stream {
  Element element;
  ir::Polynomial marchStride;
  bool isWritten = false; ///< It then has one tap, which also serves the reads after the store.
  std::vector<Tap> taps;
  int64_t misalignment = 0; ///< How far into a vector the first lane's element lies.
};

/// A body whose streams could be loaded before it runs and stored after it.
struct StreamedBody {
  ir::Block body; ///< With stand-ins for the taps.
  std::vector<Stream> streams;
  std::vector<ir::Expr> alignment; ///< What the host must test before vectors are used.
};

/// Neighbouring iterations of a parallel loop that one thread takes.
struct Lanes {
  ir::Variable counter;
  int64_t width = 1;
  ir::Polynomial origin; ///< The first lane's counter, but for a multiple of the width.
  ir::Variable march;    ///< Of another parallel loop, which the thread steps through; or null.
  VariableSet varying;   ///< Within the nest.
};

/// The loads that `body` is sure to make from arrays that it does not write, at places that its own
/// variables do not move, and that are contiguous along `rows` but not along `columns`.
std::vector<ir::Expr> findCrossLoads(const ir::Block &body, const ir::Variable &rows,
                                     const ir::Variable &columns, const PointsTo &pointsTo);

/// `body` must name its arrays. Accesses that may not happen, or that no vector suits, stay as they
/// are.
StreamedBody findStreams(const ir::Block &body, const Lanes &lanes);

} // namespace hmppc::analysis
