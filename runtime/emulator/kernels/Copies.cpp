#include "emulator/kernels/Copies.h"

#include "emulator/GuardedMemory.h"

#include <cstring>

namespace hmppemu {

void Copies::start(void *to, const void *from, std::size_t bytes) {
  std::memset(to, Poison, bytes);
  started.push_back({to, from, bytes, committedGroups});
}

void Copies::await(long pending) {
  auto copy = started.begin();
  for (; copy != started.end() && copy->group < committedGroups - pending; ++copy)
    std::memcpy(copy->to, copy->from, copy->bytes);
  started.erase(started.begin(), copy);
}

} // namespace hmppemu
