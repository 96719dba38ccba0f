#pragma once

#include "hmppc/IR/Loops.h"

/// The sizes by which the host picks a variant at each launch.
namespace hmppc::schedule {

/// The product of the loops' trip counts, in `double` so that it cannot overflow.
ir::Expr iterationsOf(const ir::Band &loops);

/// The trip count of `loop` halfway through each loop of `around`, which lists them from the
/// outermost in. Null if it reads memory or anything else that they change.
ir::Expr typicalTrips(const ir::For &loop, const ir::Band &around);

/// About how many innermost iterations `stmt` runs, by the same measure. Null if that is not known.
ir::Expr typicalWork(const ir::Stmt &stmt, ir::Band around = {});

ir::Expr atLeast(const ir::Expr &size, int64_t least);
ir::Expr atMost(const ir::Expr &size, int64_t most);

/// Whether one launch covers the loop in blocks of `span`, along X or else along Y or Z, and a
/// thread past its end can count in the counter's own type.
ir::Expr fitsGrid(const ir::For &loop, int64_t span, bool isAlongX);

/// All of the conditions, each part of them once.
ir::Expr conjunction(const std::vector<ir::Expr> &conditions);

} // namespace hmppc::schedule
