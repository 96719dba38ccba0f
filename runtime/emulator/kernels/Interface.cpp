// What hmpp/emulator_module.h declares: the calls of the device, and of running kernels.

#include "emulator/kernels/FaultHandler.h"
#include "emulator/kernels/Launch.h"

#include <csignal>

using hmpprt::text;

namespace hmppemu {

void launch(const Request &request) {
  Launch launch(request);
  FaultHandler handler([&](int signal, const void *address) {
    launch.fail(signal == SIGFPE ? "integer division by zero, or its overflow"
                                 : text("access out of bounds ", request.locate(address)));
  });
  launch.run();
}

void barrier(Place place) {
  Launch::running().barrier(place);
}

void gridBarrier(Place place) {
  if (gridDim.x * gridDim.y * gridDim.z > 1)
    Launch::running().fail("it waits for the whole grid, but its launch is not cooperative");
  barrier(place);
}

Meeting meetWarp(unsigned long mask, const Offer &offer, Place place) {
  return Launch::running().meetWarp(mask, offer, place);
}

void startCopy(void *to, const void *from, unsigned long bytes) {
  checkAligned(to, from, bytes);
  Launch::running().copiesOfThread().start(to, from, bytes);
}

void commitCopies() {
  Launch::running().copiesOfThread().commit();
}

void awaitCopies(int pending) {
  Launch::running().copiesOfThread().await(pending);
}

void checkAligned(const void *to, const void *from, unsigned long bytes) {
  auto excess = [&](const void *address) {
    return reinterpret_cast<unsigned long>(address) & (bytes - 1);
  };
  if (excess(to) != 0 || excess(from) != 0)
    Launch::running().fail(text("misaligned ", excess(from) ? "read" : "write", " of ", bytes,
                                " bytes, at an address that is ", excess(excess(from) ? from : to),
                                " past a multiple of that"));
}

void declareShared(char *begin, char *end) {
  Launch::running().declareShared(begin, end);
}

} // namespace hmppemu
