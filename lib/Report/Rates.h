#pragma once

#include "hmppc/Report/Report.h"

namespace hmppc::report {

/// What a profile shows of one kernel.
struct Rates {
  int64_t launches = 0;
  double microseconds = 0;
  /// The rest is 0 where it cannot be told. Bytes count each element once for its loads, and once
  /// for its stores.
  double bytesPerSecond = 0;
  double operationsPerSecond = 0;
  double shareOfMemory = 0;
  double shareOfArithmetic = 0;
};

/// The work is that of the loops as written, for the arguments that each call had.
Rates ratesOf(const Kernel &kernel, const Profile &profile);

} // namespace hmppc::report
