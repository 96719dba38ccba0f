#pragma once

#include "hmppc/IR/Stmt.h"

namespace hmppc::schedule {

enum class Author { Directive, Planner };

/// A rewrite that has been checked and applied.
struct Rewrite {
  Author author;
  Location location;
  std::string name;
  std::vector<std::string> operands;
};

struct Unrolling {
  int64_t factor = 1;
  ir::UnrollOptions options;
};

/// A parallel loop, and how its iterations are dealt to a block of threads.
struct Axis {
  ir::LoopId loop;
  std::string name;
  int64_t threads = 0; ///< In a block; 0 on the CPU, which uses as many as it has.
  Unrolling unrolling;
};

/// A request for shared memory, at the loop that it stands before.
struct Staging {
  ir::LoopId loop;
  ir::Request request;
};

/// A rectangular band of parallel loops: one kernel on a GPU, one threaded loop on the CPU.
struct NestPlan {
  Location location;
  std::vector<Axis> axes; ///< From the outermost loop in; the last is X.
  std::vector<ir::Reduction> reductions;
  std::vector<Staging> stagings;
};

/// A loop that runs within one thread.
struct InnerPlan {
  ir::LoopId loop;
  std::string name;
  Unrolling unrolling;
  bool isVector = false;
};

/// How one codelet runs on one kind of device. Lowering needs nothing else, and checks nothing.
struct Schedule {
  std::vector<Rewrite> rewrites;
  std::vector<NestPlan> nests;
  std::vector<InnerPlan> innerLoops;

  /// The plan whose outermost loop is `stmt`, or null.
  const NestPlan *nestAt(const ir::Stmt &stmt) const;
  const InnerPlan *innerPlanOf(const ir::Stmt &stmt) const;
};

std::string toString(const Schedule &schedule);

} // namespace hmppc::schedule
