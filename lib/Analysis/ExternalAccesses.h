#pragma once

#include "hmppc/Analysis/PointsTo.h"
#include "hmppc/IR/External.h"

/// What the call of an external function does with the memory behind its pointers.
namespace hmppc::analysis {

/// Where `condition` holds, the call reaches `rows` runs of `length` units that start `stride`
/// units apart. All are `long`s.
struct CallOperand {
  ir::Expr pointer;
  bool isRead = true;
  bool isWritten = false;
  ir::Expr condition;
  ir::Expr rows;
  ir::Expr length; ///< Null if it may reach any part of its object.
  ir::Expr stride;
  uint64_t unitBytes = 0;
  bool isExact = true; ///< It is sure to reach all of them.
};

std::vector<CallOperand> operandsOf(const ir::Call &call, const PointsTo &pointsTo);

/// Plain code with the call's accesses, the reads first. Its values mean nothing.
ir::Block accessesLike(const ir::Call &call, const PointsTo &pointsTo);

} // namespace hmppc::analysis
