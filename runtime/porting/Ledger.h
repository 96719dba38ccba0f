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
  /// After a call, which took `argument.written` from `before` to `after`.
  void noteResults(const Plan &plan, const ArgumentPlan &argument, const Bytes &before,
                   const Bytes &after);
  /// After the transfers, and after the call if there is one.
  void endTransfers(const Plan &plan, const ArgumentPlan &argument);

  /// The original has run in place of a device, so nothing is known of the plan's buffers.
  void forget(const Plan &plan);
  /// The program's own code may change it from now on.
  void noteExposed(const std::shared_ptr<Buffer> &buffer);

  /// `onDevice` is what the buffer holds of `argument.touched()`. Gives the same, but with the
  /// values that it has missed: the host's changes, and results that lie in other buffers.
  Bytes withMissedValues(const ArgumentPlan &argument, Bytes onDevice);

  /// The call that left a newer value of the element at this byte in another buffer, if one did.
  Position newerCall(const ArgumentPlan &argument, long byte);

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

    /// Null unless a call has changed the element at `address` and the host, which has `onHost`
    /// there, has not.
    const std::byte *resultFor(const std::byte *address, std::span<const std::byte> onHost) const;

    std::weak_ptr<Buffer> buffer;
    Span span;
    std::vector<State> states;
    Bytes host;
    Bytes results; ///< Where it is `Written`: what the host would hold after plain calls.
    long writtenAt = 0;
    long changedAt = 0; ///< By a call or an upload.
    const std::byte *movedFor = nullptr;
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
  /// The others that calls have written since the argument's buffer last changed, the latest first.
  std::vector<const Account *> newerAccounts(const ArgumentPlan &argument);
  void count(const Plan &plan, const ArgumentPlan &argument, bool isUpload);
  void warnOfLostValues(const Plan &plan, const ArgumentPlan &argument);
  void warnOfOldHostCopy(const Plan &plan, const ArgumentPlan &argument);
  void noteUse(const Account &account, const hmpprt_codelet *user);
  std::string remedyFor(const Tally &tally, const std::string &name) const;

  long clock = 0;
  std::map<const Buffer *, Account> accounts;
  std::map<std::tuple<std::string, int, std::string, bool>, Tally> tallies;
  std::map<const hmpprt_codelet *, Outcome> outcomes;
  std::set<std::string> warnings;
};

Ledger &ledger();

/// Runs the plan of a transfer directive through the ledger.
void runCheckedTransfer(Lock &lock, const Submission &submission);

} // namespace hmpprt
