#pragma once

#include "core/Mirrors.h"
#include "core/Scheduler.h"
#include "core/Selection.h"

namespace hmpprt {

/// One execution of a directive other than a callsite. It holds the scheduler's lock, except while
/// it waits or works. A directive whose `cond` is false does nothing.
class DataDirective {
public:
  using Action = void (DataDirective::*)();

  static void perform(const hmpprt_directive &directive, Action action);

  // In Transfers.cpp.
  void acquire();
  void allocate();
  void advancedload() { transfer(/*isLoad=*/true); }
  void delegatedstore() { transfer(/*isLoad=*/false); }

  // In Endings.cpp.
  void synchronize();
  void free();
  void release();

private:
  using Buffers = std::vector<std::shared_ptr<Buffer>>;

  explicit DataDirective(const hmpprt_directive &directive);

  void chooseCard();
  Owner &ownerOf(const Selected &selected) const;
  Placement placementOf(const Selected &selected) const;
  bool isOwnerInScope(const Owner *owner) const;

  void acquireDevices();
  void acquireWithSizes();
  void transfer(bool isLoad);
  void loadArgument(const Selected &selected);
  void storeArgument(const Selected &selected);
  void awaitScalars(bool isWrite);
  Mirror *findMirror(const Selected &selected, std::byte *host, Size bytesIfNew);
  void moveMirror(const Selected &selected, std::byte *host, bool isLoad);
  void add(const Selected &selected, ArgumentPlan argument, const Placement &placement);
  void submit();

  Buffers dropScope(Ending ending);
  void discard(Buffers buffers);

  const hmpprt_directive &directive;
  const Position position;
  Lock lock;
  Scope scope;
  std::optional<long> card; ///< If one is given here.
  std::vector<Selected> selection;
  std::vector<Submission> submissions;
};

} // namespace hmpprt
