#pragma once

#include "core/Device.h"
#include "hmpp/directives.h"

#include <exception>
#include <span>

namespace hmpprt {

struct Allocation {
  Memory memory;
  std::size_t bytes = 0;
};

} // namespace hmpprt

/// Serves one entry function. A failure cannot unwind through C, so it is kept for `execute`.
struct hmpprt_run {
public:
  /// `scratch` lasts from run to run; `bufferBytes` has an element for each parameter.
  hmpprt_run(hmpprt::Device &device, const hmpprt_version &version,
             std::vector<hmpprt::Allocation> &scratch, std::span<const std::size_t> bufferBytes)
      : device(device), version(version), scratchSlots(scratch), bufferSizes(bufferBytes) {}

  /// Calls the entry and waits for its kernels. Throws what the device threw.
  void execute(const hmpprt_codelet &codelet, void *const *values, void *result);

  void launch(const hmpprt_kernel &kernel, const hmpprt::Grid &grid, void **arguments);
  void *scratch(std::size_t slot, std::size_t bytes);
  bool fetch(void *host, const void *source, std::size_t bytes);
  std::size_t bufferBytes(int parameter) const { return bufferSizes[parameter]; }
  void beginThreaded(const hmpprt_kernel &kernel, long iterations);
  void endThreaded();

private:
  template <class Step> bool attempt(Step step);
  void wait();
  hmpprt::Event eventFor(const hmpprt_kernel &kernel, std::uint64_t threads) const;

  hmpprt::Device &device;
  const hmpprt_version &version;
  std::vector<hmpprt::Allocation> &scratchSlots;
  std::span<const std::size_t> bufferSizes;
  std::exception_ptr failure;
  std::vector<hmpprt::Event> untimedLaunches;
  hmpprt::Event threadedLoop{};
  bool hasThreadedLoop = false;
};
