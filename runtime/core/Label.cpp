#include "core/Label.h"

#include "core/Original.h"
#include "core/Registry.h"
#include "core/Settings.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace hmpprt {

Label::Label(const hmpprt_codelet &codelet) : codelet(codelet), workspace(codelet) {
  for (int index = 0; index < codelet.formal_count + codelet.hidden_count; ++index)
    arguments.emplace_back(codelet, index, /*slot=*/index);
}

template <class Task> void Label::submit(Position position, bool isAsynchronous, Task task) {
  if (!isAsynchronous) {
    worker.wait();
    task();
    return;
  }
  if (worker.isIdle()) {
    workspace.acquire(position);
    delaysWork = workspace.isHostile();
    registry().finishPendingWorkAtExit(codelet);
  }
  worker.post(std::move(task), delaysWork);
}

CallPlan Label::planCall(const hmpprt_directive &directive, void *const *values, void *result) {
  constexpr long Undescribed = LONG_MIN;
  std::size_t count = arguments.size();
  std::vector<Clauses> clauses = gatherClauses(directive, codelet);
  // Each file's copy of a codelet in a header has that file's static variables.
  const hmpprt_codelet &copy = directive.codelet ? *directive.codelet : codelet;
  CallPlan plan{&copy, std::vector<ArgumentPlan>(count), result};

  // Sizes follow the scalars that the body will see, which may have been loaded earlier.
  std::vector<void *> seen(values, values + codelet.formal_count);
  seen.resize(count);
  for (int i = 0; i < codelet.formal_count; ++i) {
    if (codelet.parameters[i].is_array)
      continue;
    plan.arguments[i] = arguments[i].passScalar(clauses[i], values[i]);
    seen[i] = plan.arguments[i].scalar.data();
  }
  std::vector<long> elements(count, Undescribed);
  if (copy.describe)
    copy.describe(seen.data(), elements.data());

  for (int i = 0; i < static_cast<int>(count); ++i) {
    const hmpprt_parameter &parameter = codelet.parameters[i];
    if (parameter.is_array) {
      std::optional<std::size_t> declared;
      if (elements[i] != Undescribed)
        declared = bytesOf(directive.position, parameter, elements[i]);
      plan.arguments[i] = arguments[i].passArray(clauses[i], *static_cast<void **>(seen[i]),
                                                 declared, directive.is_asynchronous);
    } else if (i >= codelet.formal_count) {
      plan.arguments[i] = arguments[i].passScalar(clauses[i], seen[i]);
    }
  }
  return plan;
}

void Label::callsite(const hmpprt_directive &directive, void *const *values, void *result) {
  Position position = directive.position;
  if (!codelet.code) {
    if (settings().forbidsFallback)
      stop(position, text(settings().fallbackBan(), ", but ", describe(codelet),
                          " stays on the host; the compiler's warning says why"));
    log(position, text(describe(codelet), " has no device version; fallback to the host"));
    callOriginal(position, codelet, values, result);
    return;
  }

  std::lock_guard lock(mutex);
  CallPlan plan = planCall(directive, values, result);
  if (auto reason = reasonForOriginal(plan)) {
    std::string message = text(describe(codelet), ": ", *reason, "; fallback to the host");
    bool lacksSize = !std::ranges::all_of(plan.arguments, &ArgumentPlan::isSized);
    if (lacksSize && settings().forbidsFallback)
      stop(position, text(settings().fallbackBan(), ", but in ", describe(codelet), " ", *reason));
    if (lacksSize && !std::exchange(hasWarnedOfSize, true))
      warn(position, message);
    else
      log(position, message);
    // Never in the background: the original reads file-scope variables where they are.
    worker.wait();
    callOriginalInstead(position, plan, workspace);
    return;
  }
  bool returnsValue = result && codelet.result_bytes > 0;
  submit(position, directive.is_asynchronous && !returnsValue,
         [this, position, plan = std::move(plan)]() mutable { workspace.call(position, plan); });
}

void Label::transfer(const hmpprt_directive &directive, Planner planner) {
  if (!codelet.code)
    return;
  std::lock_guard lock(mutex);
  std::vector<Clauses> clauses = gatherClauses(directive, codelet);
  std::vector<ArrayPlan> arrays;
  for (int i = 0; i < codelet.formal_count; ++i)
    if (auto array = (arguments[i].*planner)(clauses[i]))
      arrays.push_back(*array);
  submit(directive.position, directive.is_asynchronous,
         [this, position = directive.position, arrays = std::move(arrays)] {
           workspace.transfer(position, arrays);
         });
}

void Label::acquire(const hmpprt_directive &directive) {
  transfer(directive, &Argument::acquire);
}

void Label::allocate(const hmpprt_directive &directive) {
  transfer(directive, &Argument::allocate);
}

void Label::advancedload(const hmpprt_directive &directive) {
  transfer(directive, &Argument::load);
}

void Label::delegatedstore(const hmpprt_directive &directive) {
  transfer(directive, &Argument::store);
}

void Label::synchronize(const hmpprt_directive &) {
  worker.wait();
}

void Label::release(const hmpprt_directive &directive) {
  std::lock_guard lock(mutex);
  worker.wait();
  workspace.release();
  for (Argument &argument : arguments)
    argument.release(directive.position);
}

} // namespace hmpprt
