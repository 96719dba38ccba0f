#pragma once

#include "core/Scheduler.h"

#include <deque>

namespace hmpprt {

/// Why only the user's code gives the sequential result of this call, if that is so.
std::optional<std::string> reasonForOriginal(const Plan &plan);

} // namespace hmpprt

/// Runs the user's code in place of a plan's call, and leaves the host and the buffers as a device
/// would have. What the user keeps on the device is staged through copies. Code that finds an array
/// by name, as a region does, finds the copy swapped into the host's memory for the while.
struct hmpprt_host_run {
public:
  using Turn = std::unique_lock<std::recursive_mutex>;
  /// Ends `finish`. The buffers then hold all of the results.
  using Sequel = std::function<void(hmpprt::Lock &)>;

  /// Releases the lock. The label's turn is kept if another call could come between the copies, or
  /// before the sequel.
  hmpprt_host_run(hmpprt::Lock &lock, hmpprt::Plan plan, hmpprt::Owner &owner, Turn turn,
                  Sequel sequel = {});

  /// Not for a region.
  void callFunction();

  void finish();

private:
  using ArgumentPlan = hmpprt::ArgumentPlan;

  struct Copy {
    std::byte *origin() { return bytes.data() - span.first; }
    void swapWithHost();

    const hmpprt::Buffer *buffer; ///< Null for a resident scalar.
    std::byte *host;              ///< The origin of where it is swapped in, or null.
    hmpprt::Span span;
    std::vector<std::byte> bytes;
    bool needsOldValues = false;
    const ArgumentPlan *firstUser = nullptr; ///< Null for a scalar.
  };

  bool isFoundByName(std::size_t index) const;
  bool canUseHost(std::size_t index) const;
  void assignCopy(std::size_t index);
  void stageIn(hmpprt::Lock &lock);
  void transfer(hmpprt::Lock &lock, ArgumentPlan argument);

  hmpprt::Plan plan;
  hmpprt::Owner &owner;
  Turn turn;
  Sequel afterwards;
  std::deque<Copy> copies;
  std::vector<Copy *> copyOf; ///< For each argument.
  hmpprt::Time start = 0;
};
