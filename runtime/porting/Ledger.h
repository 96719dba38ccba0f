#pragma once

#include "core/Scheduler.h"
#include "porting/Values.h"

#include <map>
#include <set>

namespace hmpprt {

/// For `HMPP_CHECK`: what the host held when each byte of a buffer last moved or was written. Plans
/// pass through it one at a time, under the scheduler's lock. It keeps no account of row tables.
class Ledger {
public:
  /// Before the transfers of `argument`, which belongs to `plan`.
  void beginTransfers(const Plan &plan, const ArgumentPlan &argument);
  /// After them, and after the call if there is one.
  void endTransfers(const Plan &plan, const ArgumentPlan &argument);

  /// The original has run in place of a device, so nothing is known of the plan's buffers.
  void forget(const Plan &plan);
  /// The program's own code may change it from now on.
  void noteExposed(const std::shared_ptr<Buffer> &buffer);

  /// `onDevice` is what the buffer holds of `argument.touched()`. Gives the same, but with the
  /// host's values for the elements that the device has missed.
  Bytes withHostChanges(const ArgumentPlan &argument, Bytes onDevice);

  /// No position if none of it has ever moved.
  Position latestTransfer(const ArgumentPlan &argument);

  /// At exit: warns of idle transfers, and of calls whose results went nowhere.
  void report() const;

private:
  enum class State : unsigned char {
    Untouched,
    Moved,   ///< The device holds what the host had.
    Written, ///< By a call for the array at `writtenFor`.
    Unknown,
  };

  struct Account {
    void cover(Span needed);
    void mark(Span part, State state, const Bytes &onHost);
    bool isUnchanged(Span part, const Bytes &onHost) const;

    std::weak_ptr<Buffer> buffer;
    Span span;
    std::vector<State> states;
    Bytes host;
    const std::byte *writtenFor = nullptr;
    Position latestWrite = {};
    std::set<const hmpprt_codelet *> writers;
    Position latestTransfer = {};
    bool isExposed = false;
  };

  /// Of one directive's transfers of one array in one direction.
  struct Tally {
    Position position;
    const hmpprt_codelet *codelet; ///< Null for a transfer directive.
    const Buffer *buffer;
    bool isWritten = false;
    long transfers = 0;
    long idleTransfers = 0;
    std::size_t idleBytes = 0;
  };

  /// Of a codelet that writes arrays.
  struct Outcome {
    Position latestCall;
    std::string array;
    bool isUsed = false; ///< By the host or by another codelet, in part at least.
  };

  Account &accountOf(const std::shared_ptr<Buffer> &buffer);
  void count(const Plan &plan, const ArgumentPlan &argument, bool isUpload);
  void warnOfLostValues(const Plan &plan, const ArgumentPlan &argument);
  void warnOfOldHostCopy(const Plan &plan, const ArgumentPlan &argument);
  void noteUse(const Account &account, const hmpprt_codelet *user);
  std::string remedyFor(const Tally &tally, const std::string &name) const;

  std::map<const Buffer *, Account> accounts;
  std::map<std::tuple<std::string, int, std::string, bool>, Tally> tallies;
  std::map<const hmpprt_codelet *, Outcome> outcomes;
  std::set<std::string> warnings;
};

Ledger &ledger();

/// Runs the plan of a transfer directive through the ledger.
void runCheckedTransfer(Lock &lock, const Submission &submission);

} // namespace hmpprt
