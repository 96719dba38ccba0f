#pragma once

#include "Draft.h"
#include "Parallelism.h"
#include "hmppc/Transform/Carry.h"

/// Reductions, scans and recurrences that are written as sequential loops.
namespace hmppc::schedule {

struct FoldedNest {
  transform::CarryingLoop code;
  NestPlan plan;
  /// Unless it holds, the loops inside are the better ones to share.
  ir::Expr pays;
};

/// Whether the loop is not parallel as it stands, or asks for a compensated sum; and no directive
/// is in the way.
bool isForFolding(const ir::Stmt &loop, BandParallelism &parallelism, const Draft &draft);

/// For such a loop. Or why not, if it carries scalars.
std::variant<FoldedNest, std::optional<std::string>>
planFolds(const ir::Stmt &loop, const analysis::Context &context, bool isRepeated, Draft &draft);

/// `loop` with the bounds that read memory declared in `out`.
ir::Stmt withBoundsInScalars(const ir::Stmt &loop, ir::Block &out);

/// A thread runs the inner loops by itself, which pays unless they are far longer than the band.
ir::Expr outweighsInnerLoops(const ir::Band &axes, const Draft &draft);

/// For a rectangular band whose body `findFolds` accepts under `rules`.
Segments chooseSegments(const ir::Band &axes, const analysis::FoldedBody &folded,
                        const analysis::FoldRules &rules);

} // namespace hmppc::schedule
