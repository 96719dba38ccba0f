#include "core/Views.h"

#include "core/Lasting.h"
#include "core/Report.h"

#include <atomic>
#include <cstring>
#include <map>
#include <numeric>
#include <sys/mman.h>

namespace hmpprt {
namespace {

/// A buffer may remember an address for as long as the program runs, so none is given up.
struct ViewTable {
  std::mutex mutex;
  std::map<View, std::byte *> addresses;
  std::map<const std::byte *, const View *> views;
};

std::atomic<bool> hasViews = false;

} // namespace

View::View(const hmpprt_object &object)
    : address(static_cast<std::byte *>(object.address)), runBytes(object.element_bytes) {
  for (int each = 0; each < object.rank; ++each) {
    // An array of assumed size is contiguous, and only its start is known.
    long extent = object.extents[each] == HMPPRT_UNKNOWN_SIZE ? 1 : object.extents[each];
    if (extent <= 1 || (dimensions.empty() && object.strides[each] == runBytes))
      runBytes *= extent;
    else
      dimensions.push_back({extent, object.strides[each]});
  }
}

bool View::isContiguous() const {
  return dimensions.empty() || runBytes == 0;
}

std::size_t View::bytes() const {
  std::size_t bytes = runBytes;
  for (const Dimension &dimension : dimensions)
    bytes *= dimension.extent;
  return bytes;
}

Span View::bounds() const {
  Span span = firstBytes(runBytes);
  for (const Dimension &dimension : dimensions)
    (dimension.stride < 0 ? span.first : span.end) += (dimension.extent - 1) * dimension.stride;
  return runBytes == 0 ? Span() : at(address, span);
}

template <class Visit> void View::forEachRun(Span span, Visit visit) const {
  span = span & firstBytes(bytes());
  if (span.empty())
    return;
  long subscripts[HMPPRT_MAX_FORTRAN_RANK];
  std::byte *run = address;
  long number = span.first / runBytes;
  for (std::size_t each = 0; each < dimensions.size(); ++each) {
    subscripts[each] = number % dimensions[each].extent;
    number /= dimensions[each].extent;
    run += subscripts[each] * dimensions[each].stride;
  }
  for (long skipped = span.first % runBytes; !span.empty(); skipped = 0) {
    long size = std::min<long>(runBytes - skipped, span.size());
    visit(run + skipped, size);
    span.first += size;
    for (std::size_t each = 0; each < dimensions.size(); ++each) {
      run += dimensions[each].stride;
      if (++subscripts[each] < dimensions[each].extent)
        break;
      run -= subscripts[each] * dimensions[each].stride;
      subscripts[each] = 0;
    }
  }
}

bool View::overlaps(const View &other) const {
  Span shared = bounds() & other.bounds();
  if (shared.empty())
    return false;
  long unit = std::gcd(std::gcd(runBytes, other.runBytes), address - other.address);
  for (const View *view : {this, &other})
    for (const Dimension &dimension : view->dimensions)
      unit = std::gcd(unit, dimension.stride);

  auto forEachUnit = [&](const View &view, auto visit) {
    view.forEachRun(Everything, [&](const std::byte *run, long size) {
      Span part = at(run, firstBytes(size)) & shared;
      for (long byte = part.first; byte < part.end; byte += unit)
        visit((byte - shared.first) / unit);
    });
  };
  std::vector<bool> isOurs(shared.size() / unit);
  bool isFound = false;
  forEachUnit(*this, [&](long number) { isOurs[number] = true; });
  forEachUnit(other, [&](long number) { isFound |= isOurs[number]; });
  return isFound;
}

void View::gather(std::byte *packed, Span span) const {
  forEachRun(span, [&](const std::byte *run, long size) {
    std::memcpy(packed, run, size);
    packed += size;
  });
}

void View::scatter(const std::byte *packed, Span span) const {
  forEachRun(span, [&](std::byte *run, long size) {
    std::memcpy(run, packed, size);
    packed += size;
  });
}

std::byte *addressFor(const View &view) {
  auto &table = lasting<ViewTable>();
  std::lock_guard lock(table.mutex);
  auto [entry, isNew] = table.addresses.try_emplace(view);
  if (isNew) {
    void *range =
        mmap(nullptr, view.bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED)
      stop({}, "there is no address space left for an array section");
    entry->second = static_cast<std::byte *>(range);
    table.views[entry->second] = &entry->first;
    hasViews = true;
  }
  return entry->second;
}

const View *findView(const std::byte *address) {
  if (!hasViews)
    return nullptr;
  auto &table = lasting<ViewTable>();
  std::lock_guard lock(table.mutex);
  auto found = table.views.find(address);
  return found == table.views.end() ? nullptr : found->second;
}

} // namespace hmpprt
