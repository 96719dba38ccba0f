#pragma once

#include "core/HostCopies.h"
#include "core/HostTransforms.h"
#include "core/Lane.h"
#include "core/Plan.h"

#include <exception>

/// Serves one entry function. A failure cannot unwind through C, so it is kept for `execute`.
struct hmpprt_run {
public:
  /// The lane holds the entry's values. `hasLaunched` is set once a kernel may have run.
  hmpprt_run(hmpprt::Lane &lane, const hmpprt_version &version, const hmpprt::Plan &plan,
             bool &hasLaunched)
      : lane(lane), version(version), plan(plan), hasLaunched(hasLaunched), hostCopies(lane, plan) {
  }

  /// Calls one of the version's entries and waits for its kernels. Throws what the device threw.
  void execute(hmpprt_entry *entry, void *result);

  void launch(const hmpprt_kernel &kernel, const hmpprt::Grid &grid, void **arguments);
  void *scratch(std::size_t slot, std::size_t bytes);
  bool fetch(void *host, const void *source, std::size_t bytes);
  long bufferBytes(int parameter) const;
  long bufferStart(int parameter) const;
  void beginThreaded(const hmpprt_kernel &kernel, long iterations);
  void endThreaded();

  // Calls.cpp.
  bool openLibraries(int libraries);
  void *onHost(const void *address, bool isWritten);
  hmpprt_call_place beginCall(const hmpprt_kernel &site, hmpprt_library library);
  void endCall(void *result, const void *value, std::size_t bytes);
  void blas(const hmpprt_blas_call &routine);
  void transform(const hmpprt_transform_call &transform);

  /// The entry's slots of scratch memory come after this one.
  static constexpr std::size_t LibrarySlot = 0;

private:
  struct Call {
    hmpprt_library library;
    hmpprt::Event event;
  };

  template <class Step> bool attempt(Step step) {
    if (failure)
      return false;
    try {
      step();
    } catch (const hmpprt::DeviceError &error) {
      hasLaunched |= dynamic_cast<const hmpprt::LateError *>(&error) != nullptr;
      failure = std::current_exception();
    }
    return !failure;
  }

  void wait();
  /// Records the event of what was queued last, once the queue has timed it.
  void awaitTime(const hmpprt::Event &event);
  hmpprt::Event eventFor(const hmpprt_kernel &kernel, std::uint64_t threads) const;

  hmpprt::Lane &lane;
  const hmpprt_version &version;
  const hmpprt::Plan &plan;
  bool &hasLaunched;
  hmpprt::HostCopies hostCopies;
  std::string tracedArguments;
  std::exception_ptr failure;
  std::vector<hmpprt::Event> untimedLaunches;
  hmpprt::Event threadedLoop{};
  bool hasThreadedLoop = false;
  Call call{}; ///< The last to begin.
  hmpprt::HostTransforms hostTransforms;
};
