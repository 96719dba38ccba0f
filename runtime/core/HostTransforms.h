#pragma once

#include "hmpp/calls.h"

#include <array>
#include <map>
#include <memory>

namespace hmpprt {

/// Has the program's FFTW transform memory of the host. Plans last as long as this does, which is
/// one run, since the program may call `fftw_cleanup` between two.
class HostTransforms {
public:
  /// Throws `DeviceError` if FFTW has no plan for it.
  void transform(const hmpprt_transform_call &call);

private:
  struct Destroyer {
    hmpprt_function *destroy;
    void operator()(void *plan) const;
  };
  using Plan = std::unique_ptr<void, Destroyer>;

  static Plan makePlan(const hmpprt_transform_call &call);

  /// By all that a plan fixes of the arrays that it is later given.
  std::map<std::array<int, 10>, Plan> plans;
};

} // namespace hmpprt
