#pragma once

#include "core/Plan.h"
#include "core/Run.h"

#include <map>

namespace hmpprt {

/// A device and the buffers on it. Carries out plans, and moves to the codelet's next version when
/// the device fails. Every operation implies `acquire`.
class Workspace {
public:
  explicit Workspace(const hmpprt_codelet &codelet);

  void acquire(Position position);
  void transfer(Position position, const std::vector<ArrayPlan> &arrays);
  void call(Position position, CallPlan &plan);
  void release();

  /// Of the acquired device.
  bool isHostile() const { return device->isHostile(); }

private:
  struct Buffer {
    Allocation allocation;
    std::size_t filledBytes = 0; ///< Beyond this it holds zeros.
    /// These bytes went down with an earlier device; reading them stops the program.
    std::size_t lostBegin = 0;
    std::size_t lostEnd = 0;
  };

  template <class Step> void withFallback(Position position, Step step);
  void fallBack(Position position, const DeviceError &error);
  void dropDevice();

  void prepare(Position position, const ArrayPlan &array);
  void download(Position position, const ArrayPlan &array);
  void requireIntact(Position position, const ArrayPlan &array);
  void run(Position position, CallPlan &plan);

  const hmpprt_codelet &codelet;
  std::vector<const hmpprt_version *> versions; ///< Those that the environment allows.
  std::size_t current = 0;
  bool hasWarned = false;
  std::string lastFailure;
  std::unique_ptr<Device> device;
  std::map<int, Buffer> buffers;
  std::vector<Allocation> scratch;
};

/// `codelet 'label'`, for messages.
std::string describe(const hmpprt_codelet &codelet);

} // namespace hmpprt
