// The part of a run that calls libraries and native functions.

#include "core/Libraries.h"
#include "core/Run.h"

#include <algorithm>

using namespace hmpprt;

bool hmpprt_run::openLibraries(int libraries) {
  return attempt([&] {
    if (Libraries *onCard = lane.queue->libraries())
      onCard->open(libraries);
  });
}

void *hmpprt_run::onHost(const void *address, bool isWritten) {
  void *copy = const_cast<void *>(address);
  if (!lane.device.isOnHost())
    attempt([&] { copy = hostCopies.find(address, isWritten); });
  return copy;
}

hmpprt_call_place hmpprt_run::beginCall(const hmpprt_kernel &site, hmpprt_library library) {
  Libraries *onCard = nullptr;
  bool hasBegun = attempt([&] {
    onCard = lane.queue->libraries();
    if (onCard)
      onCard->beginCall(library);
    hasLaunched = true;
    call = {library, eventFor(site, 1)};
    call.event.time.start = isTracing() ? now() : 0;
  });
  if (!hasBegun)
    return HMPPRT_NOWHERE;
  return onCard ? HMPPRT_ON_CARD : HMPPRT_ON_HOST;
}

void hmpprt_run::endCall(void *result, const void *value, std::size_t bytes) {
  attempt([&] {
    if (Libraries *onCard = lane.queue->libraries()) {
      onCard->endCall(call.library);
      if (isTracing())
        awaitTime(call.event);
    } else if (isTracing()) {
      call.event.time.end = now();
      record(call.event);
    }
    if (bytes == 0)
      return;
    hostCopies.giveBack();
    lane.queue->upload(result, value, {bytes, {}});
  });
}

void hmpprt_run::blas(const hmpprt_blas_call &routine) {
  attempt([&] { lane.queue->libraries()->blas(routine); });
}

void hmpprt_run::transform(const hmpprt_transform_call &transform) {
  if (std::ranges::min(transform.extents) <= 0)
    return;
  attempt([&] {
    Libraries *onCard = lane.queue->libraries();
    if (!onCard)
      return hostTransforms.transform(transform);
    onCard->transform(transform, [&](std::size_t bytes) {
      void *memory = scratch(LibrarySlot, bytes);
      if (!memory)
        std::rethrow_exception(failure);
      return memory;
    });
  });
}

int hmpprt_open_libraries(hmpprt_run *run, int libraries) {
  return run->openLibraries(libraries);
}

void *hmpprt_on_host(hmpprt_run *run, const void *address, int is_written) {
  return run->onHost(address, is_written);
}

hmpprt_call_place hmpprt_begin_call(hmpprt_run *run, const hmpprt_kernel *site,
                                    hmpprt_library library) {
  return run->beginCall(*site, library);
}

void hmpprt_end_call(hmpprt_run *run, void *result, const void *value, long bytes) {
  run->endCall(result, value, bytes);
}

void hmpprt_blas(hmpprt_run *run, const hmpprt_blas_call *call) {
  run->blas(*call);
}

void hmpprt_transform(hmpprt_run *run, const hmpprt_transform_call *call) {
  run->transform(*call);
}
