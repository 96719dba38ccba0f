#pragma once

#include "core/Lane.h"
#include "core/Plan.h"
#include "porting/Values.h"

namespace hmpprt {

/// A call whose uploads are done. The lane holds its values.
struct ReadyCall {
  Lane &lane;
  const hmpprt_version &version;
  const Plan &plan;
  bool &hasLaunched;
};

/// Runs entries of a call again and again from the same inputs, of which it keeps a copy on the
/// device. All of it may throw `DeviceError`.
class Rehearsal {
public:
  /// For each parameter, what it holds of its written span; and then the result.
  using Results = std::vector<Bytes>;

  explicit Rehearsal(const ReadyCall &call);

  /// Gives the time that it takes.
  Time run(hmpprt_entry *entry);
  Results resultsOf(hmpprt_entry *entry);
  Bytes inputOf(std::size_t index);
  /// Puts the inputs back.
  void restore();

  std::size_t resultBytes() const;

private:
  std::byte *addressOf(std::size_t index, Span span) const;
  std::byte *writtenOf(std::size_t index) const {
    return addressOf(index, call.plan.arguments[index].written);
  }
  Bytes download(std::size_t index, Span span);

  ReadyCall call;
  std::vector<Memory> saved;
  Bytes result;
};

} // namespace hmpprt
