#include "emulator/GuardedMemory.h"

#include "core/Device.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace hmppemu {
namespace {

/// Wide enough for an access that is out by a row, or by a small plane.
constexpr std::size_t ZoneBytes = 1 << 20;

} // namespace

GuardedMemory::GuardedMemory(std::size_t bytes, TightEnd tightEnd)
    : bytes(bytes), slackBytes(-bytes % sysconf(_SC_PAGESIZE)) {
  std::size_t usable = bytes + slackBytes;
  std::size_t total = usable + 2 * ZoneBytes;
  void *address = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mapping = static_cast<unsigned char *>(address);
  if (address == MAP_FAILED || mprotect(mapping + ZoneBytes, usable, PROT_READ | PROT_WRITE) != 0) {
    if (address != MAP_FAILED)
      munmap(address, total);
    throw hmpprt::DeviceError(hmpprt::text("out of memory for ", bytes, " bytes"));
  }
  unsigned char *first = mapping + ZoneBytes;
  begin = tightEnd == TightEnd::Low ? first : first + slackBytes;
  slack = tightEnd == TightEnd::Low ? first + bytes : first;
  std::memset(slack, Poison, slackBytes);
}

GuardedMemory::~GuardedMemory() {
  munmap(mapping, bytes + slackBytes + 2 * ZoneBytes);
}

bool GuardedMemory::isNear(const void *address) const {
  auto offset = reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(mapping);
  return offset < bytes + slackBytes + 2 * ZoneBytes;
}

bool GuardedMemory::holds(const void *address, std::size_t length) const {
  auto offset = reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(begin);
  return offset <= bytes && length <= bytes - offset;
}

const void *GuardedMemory::findStrayWrite() const {
  // This runs after every launch, and memcmp is many times quicker than a search.
  if (slackBytes == 0 || (*slack == Poison && std::memcmp(slack, slack + 1, slackBytes - 1) == 0))
    return nullptr;
  return std::find_if(slack, slack + slackBytes, [](unsigned char byte) { return byte != Poison; });
}

} // namespace hmppemu
