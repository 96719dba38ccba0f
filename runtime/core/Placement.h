#pragma once

#include "core/Device.h"
#include "hmpp/directives.h"

#include <atomic>

namespace hmpprt {

/// The targets that a group has given up since its last `release`.
struct Failures {
  std::atomic<unsigned> targets = 0; ///< A bit for each.
  std::atomic<bool> hasWarned = false;
};

/// Where a plan runs. The card is fixed where the directive stands, and the target only when the
/// plan is carried out, since earlier work may yet fall back.
struct Placement {
  Failures *failures = nullptr;
  const hmpprt_codelet *codelet = nullptr; ///< Gives the versions. Null means the CPU.
  std::optional<long> card;

  /// Repeats `step(device, version)` on each version until one does not throw `DeviceError`, so a
  /// step that throws must leave the host's data alone. Stops if none is left or allowed.
  template <class Step> void withFallback(Position position, Step step) const {
    while (true) {
      const hmpprt_version &current = version(position);
      try {
        Device &device = findDevice(current.target, card);
        device.load(current);
        step(device, current);
        return;
      } catch (const DeviceError &error) {
        fallBack(position, current, error);
      }
    }
  }

  Device &acquire(Position position) const;

private:
  const hmpprt_version *firstVersion(unsigned failedTargets) const;
  const hmpprt_version &version(Position position) const;
  void fallBack(Position position, const hmpprt_version &failed, const DeviceError &error) const;
};

/// `codelet 'label'`, for messages.
std::string describe(const hmpprt_codelet &codelet);

} // namespace hmpprt
