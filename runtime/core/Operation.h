#pragma once

#include "core/Hazards.h"
#include "core/Plan.h"

namespace hmpprt {

/// Whose work an operation is: a label's, a group's, or that of the directives with neither.
struct Owner {
  std::size_t pendingCount = 0;
  bool finishesAtExit = false;
};

struct Submission {
  Plan plan;
  Owner *owner;
};

/// A plan on its way through the scheduler.
struct Operation {
  Plan plan;
  Owner *owner = nullptr;

  bool uses(const Buffer *buffer) const {
    return std::ranges::any_of(plan.arguments, [&](const ArgumentPlan &argument) {
      return argument.buffer.get() == buffer;
    });
  }

private:
  friend class Scheduler;

  struct Access {
    Hazards *space;
    Span span;
    bool isWrite;
  };

  enum class Runner {
    Submitter, ///< It is synchronous.
    Anyone,    ///< A worker, or a thread that waits for it.
    Waiter     ///< Its device is hostile.
  };

  std::uint64_t number = 0; ///< Rises in program order.
  std::uint64_t batch = 0;  ///< The same for the operations of one directive.
  Runner runner = Runner::Submitter;
  std::vector<Access> accesses;
  std::size_t predecessorCount = 0;
  std::vector<Operation *> successors;
  bool isSelected = false;
};

} // namespace hmpprt
