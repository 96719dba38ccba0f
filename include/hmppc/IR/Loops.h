#pragma once

#include "hmppc/IR/Stmt.h"

#include <llvm/ADT/STLFunctionalExtras.h>

/// Arithmetic on counted loops with signed counters, and the shapes of nests.
namespace hmppc::ir {

/// A `long`; not positive if the loop is empty.
Expr tripCount(const For &loop);
std::optional<int64_t> constantTripCount(const For &loop);

/// The counter in iteration `number`, counted from 0, which must be one that runs.
Expr counterAt(const For &loop, const Expr &number);
/// The converse, for the iteration in hand: a `long`.
Expr iterationNumber(const For &loop);
Expr lastCounter(const For &loop);

/// Whether `value` has not yet reached the end of the loop.
Expr isShortOfEnd(const For &loop, const Expr &value);
Expr runsAtAll(const For &loop);

/// For a `value` that is positive; otherwise the result is not positive either.
Expr divideRoundingUp(const Expr &value, int64_t divisor);
Expr divideRoundingUp(const Expr &value, const Expr &divisor);

bool boundsMention(const For &loop, const Variable &variable);

/// Loops from the outermost in, each the whole body of the one before.
using Band = std::vector<Stmt>;

/// The longest band that starts at `loop`.
Band bandFrom(const Stmt &loop);

inline const For &loopOf(const Stmt &stmt) {
  return std::get<For>(stmt->node);
}

/// A copy of a loop after `change`.
Stmt changeLoop(const Stmt &loop, llvm::function_ref<void(For &)> change);
Stmt withBody(const Stmt &loop, Block body);
/// With a `long` counter and bounds.
Stmt withWideCounter(const Stmt &stmt);

/// The headers of `loops` around `body`.
Stmt nestAround(const Band &loops, Block body);

template <class Kind> const Request *findRequest(const For &loop) {
  for (const Request &request : loop.requests)
    if (request.as<Kind>())
      return &request;
  return nullptr;
}

inline bool claimsParallel(const For &loop) {
  return findRequest<request::Parallel>(loop) || findRequest<request::Gridify>(loop);
}

} // namespace hmppc::ir
