#pragma once

#include "hmppc/IR/Expr.h"
#include "hmppc/Support/Target.h"

#include <array>

/// What the user's loop directives ask for, with variables resolved and constants evaluated.
/// Loops are named by their counters, as written; an empty name is the annotated loop.
namespace hmppc::ir {

enum class ReduceOp { Add, Multiply, Min, Max, BitAnd, BitOr, BitXor, And, Or };

inline BinaryOp operatorOf(ReduceOp op) {
  constexpr std::array operators = {BinaryOp::Add,    BinaryOp::Multiply, BinaryOp::Min,
                                    BinaryOp::Max,    BinaryOp::BitAnd,   BinaryOp::BitOr,
                                    BinaryOp::BitXor, BinaryOp::And,      BinaryOp::Or};
  return operators[static_cast<size_t>(op)];
}

struct Reduction {
  ReduceOp op;
  Variable variable;
  bool isCompensated = false;
};

struct LoopFactor {
  std::string loop;
  int64_t factor;
};

enum class UnrollLayout { Contiguous, Split };
enum class UnrollTail { Remainder, Guarded, None };

struct UnrollOptions {
  static constexpr unsigned allLevels = ~0U;

  UnrollLayout layout = UnrollLayout::Contiguous;
  UnrollTail tail = UnrollTail::Remainder;
  unsigned jamLevels = 0;
};

namespace request {

struct Parallel {
  std::vector<Reduction> reductions;
  std::vector<Variable> privates;
};

struct NoParallel {};

/// Each axis lists the loops collapsed into it; the last axis is X. No axes: a bare `gridify`.
/// Its `blocksize` clause follows as a request of its own.
struct Gridify {
  std::vector<std::vector<std::string>> axes;
  Parallel clauses;
};

struct BlockSize {
  std::array<int64_t, 3> threads = {1, 1, 1};
};

struct Permute {
  std::vector<std::string> order;
};

struct Unroll {
  std::vector<LoopFactor> factors;
  UnrollOptions options;
};

/// By `loops`, or by `depth` if they are not named.
struct Collapse {
  std::vector<std::string> loops;
  unsigned depth = 0;
};

struct Tile {
  std::vector<LoopFactor> sizes;
};

/// No loops: the annotated one.
struct FullUnroll {
  std::vector<std::string> loops;
  UnrollOptions options;
};

/// At the `Cut`s of the loop's body, or else between all its statements.
struct Distribute {};

/// With the next loop.
struct Fuse {};

struct Cache {
  std::vector<Variable> arrays;
};

struct Pipeline {
  int64_t stages;
};

struct Registers {
  int64_t most;
};

struct Scratch {
  std::string name;
  std::vector<Expr> extents; ///< Over constants and `BlockSpan`.
};

} // namespace request

struct Request {
  Location location;
  std::optional<Target> onlyFor;
  bool unchecked = false;
  std::variant<request::Parallel, request::NoParallel, request::Gridify, request::BlockSize,
               request::Permute, request::Unroll, request::Collapse, request::Tile,
               request::FullUnroll, request::Distribute, request::Fuse, request::Cache,
               request::Pipeline, request::Registers, request::Scratch>
      what;

  template <class Kind> const Kind *as() const { return std::get_if<Kind>(&what); }

  /// Those of a `parallel` or a `gridify`; otherwise null.
  const request::Parallel *parallelClauses() const {
    const auto *grid = as<request::Gridify>();
    return grid ? &grid->clauses : as<request::Parallel>();
  }
  request::Parallel *parallelClauses() {
    auto *grid = std::get_if<request::Gridify>(&what);
    return grid ? &grid->clauses : std::get_if<request::Parallel>(&what);
  }
};

} // namespace hmppc::ir
