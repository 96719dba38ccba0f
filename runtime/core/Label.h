#pragma once

#include "core/Argument.h"
#include "core/Worker.h"
#include "core/Workspace.h"

namespace hmpprt {

/// The directives of one codelet. They take effect in program order, from any thread.
class Label {
public:
  explicit Label(const hmpprt_codelet &codelet);

  void callsite(const hmpprt_directive &directive, void *const *values, void *result);
  void acquire(const hmpprt_directive &directive);
  void allocate(const hmpprt_directive &directive);
  void advancedload(const hmpprt_directive &directive);
  void delegatedstore(const hmpprt_directive &directive);
  void synchronize(const hmpprt_directive &directive);
  void release(const hmpprt_directive &directive);

  void finishPendingWork() { worker.wait(); }

private:
  using Planner = std::optional<ArrayPlan> (Argument::*)(const Clauses &);

  void transfer(const hmpprt_directive &directive, Planner planner);
  CallPlan planCall(const hmpprt_directive &directive, void *const *values, void *result);
  template <class Task> void submit(Position position, bool isAsynchronous, Task task);

  const hmpprt_codelet &codelet;
  std::mutex mutex; ///< Held through each directive. The worker's tasks do not take it.
  std::vector<Argument> arguments;
  Workspace workspace; ///< Belongs to the worker while that has tasks.
  Worker worker;
  bool delaysWork = false;
  bool hasWarnedOfSize = false;
};

} // namespace hmpprt
