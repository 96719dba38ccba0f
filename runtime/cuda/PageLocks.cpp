#include "cuda/PageLocks.h"

#include "core/Lasting.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <unistd.h>

namespace hmpprt::cuda {
namespace {

Pointer pageBelow(Pointer address) {
  return address - address % sysconf(_SC_PAGESIZE);
}

Pointer pageAbove(Pointer address) {
  return pageBelow(address + sysconf(_SC_PAGESIZE) - 1);
}

/// What is left of `range` around the parts, which are in order.
std::vector<HostRange> gapsIn(HostRange range, const std::vector<HostRange> &parts) {
  std::vector<HostRange> gaps;
  for (HostRange part : parts) {
    if (range.begin < part.begin)
      gaps.push_back({range.begin, part.begin});
    range.begin = part.end;
  }
  if (range.begin < range.end)
    gaps.push_back(range);
  return gaps;
}

Result tryToRegister(HostRange range) {
  return driver().cuMemHostRegister.address(reinterpret_cast<void *>(range.begin),
                                            range.end - range.begin, Portable);
}

/// Our own registrations.
class Registrations {
public:
  Pin lock(Context context, HostRange range) {
    std::lock_guard guard(mutex);
    quietlyIn(context, [&] {
      for (HostRange gap : gapsIn(range, overlapping(range)))
        add(context, gap);
    });
    return hold(overlapping(range));
  }

  LockedParts find(HostRange range) {
    std::lock_guard guard(mutex);
    std::vector<HostRange> parts = overlapping(range);
    return {parts, hold(parts)};
  }

private:
  struct Registration {
    Pointer begin;
    Context context;
    int holders = 0;
  };

  std::vector<HostRange> overlapping(HostRange range) const {
    std::vector<HostRange> found;
    for (auto each = byEnd.upper_bound(range.begin);
         each != byEnd.end() && each->second.begin < range.end; ++each)
      found.push_back({each->second.begin, each->first});
    return found;
  }

  /// The exact bytes are best: the program's own copies of the array then lie in one registration.
  void add(Context context, HostRange range) {
    Result result = tryToRegister(range);
    if (result == ErrorAlreadyRegistered) {
      // A neighbour may have a page at either end.
      range = {pageAbove(range.begin), pageBelow(range.end)};
      if (range.begin < range.end)
        result = tryToRegister(range);
    }
    if (result == Success)
      byEnd[range.end] = {range.begin, context};
    else if (result != ErrorAlreadyRegistered)
      note(result, "cuMemHostRegister");
  }

  Pin hold(const std::vector<HostRange> &parts) {
    if (parts.empty())
      return nullptr;
    for (HostRange part : parts)
      ++byEnd.at(part.end).holders;
    return {this, [parts](Registrations *all) { all->release(parts); }};
  }

  void release(const std::vector<HostRange> &parts) {
    std::lock_guard guard(mutex);
    for (HostRange part : parts) {
      Registration &registration = byEnd.at(part.end);
      if (--registration.holders > 0)
        continue;
      quietlyIn(registration.context, [&] {
        driver().cuMemHostUnregister.quietly(reinterpret_cast<void *>(part.begin));
      });
      byEnd.erase(part.end);
    }
  }

  std::mutex mutex;
  std::map<Pointer, Registration> byEnd;
};

/// The end of the page-locked allocation or registration that holds the address.
std::optional<Pointer> endOfLock(Pointer address) {
  MemoryType type = MemoryType::Unknown;
  Pointer start = 0;
  std::size_t bytes = 0;
  std::array attributes = {Attribute::MemoryType, Attribute::RangeStart, Attribute::RangeBytes};
  std::array<void *, attributes.size()> values = {&type, &start, &bytes};
  Result result = driver().cuPointerGetAttributes.address(attributes.size(), attributes.data(),
                                                          values.data(), address);
  if (result != Success || type != MemoryType::Host || address - start >= bytes)
    return std::nullopt;
  return start + bytes;
}

/// Follows the program's own locks from the range's start, or from its first whole page.
void addProgramsLocks(HostRange range, std::vector<HostRange> &parts) {
  for (Pointer at = range.begin; at < range.end;) {
    if (std::optional<Pointer> end = endOfLock(at)) {
      parts.push_back({at, std::min(*end, range.end)});
      at = *end;
    } else if (at != pageAbove(at)) {
      at = pageAbove(at);
    } else {
      break;
    }
  }
}

} // namespace

Pin lockPages(Context context, HostRange range) {
  return lasting<Registrations>().lock(context, range);
}

LockedParts findLockedParts(HostRange range) {
  LockedParts locked = lasting<Registrations>().find(range);
  for (HostRange gap : gapsIn(range, locked.parts))
    addProgramsLocks(gap, locked.parts);
  for (HostRange &part : locked.parts)
    part = {std::max(part.begin, range.begin), std::min(part.end, range.end)};
  std::ranges::sort(locked.parts, {}, &HostRange::begin);
  return locked;
}

} // namespace hmpprt::cuda
