#pragma once

#include "core/Device.h"
#include "cuda/Driver.h"

namespace hmpprt::cuda {

struct HostRange {
  Pointer begin;
  Pointer end;
};

/// Locks what is not yet locked of the range, for every card. The driver takes no byte twice, so
/// pins that overlap share their registrations. Never throws.
Pin lockPages(Context context, HostRange range);

struct LockedParts {
  /// In order. Each lies in one registration, as the driver demands of a copy.
  std::vector<HostRange> parts;
  Pin hold; ///< Keeps those that are ours locked.
};

/// What we or the program have locked of a range. The caller is in a context.
LockedParts findLockedParts(HostRange range);

} // namespace hmpprt::cuda
