#include "core/Fringe.h"

#include "core/SafeReads.h"

#include <array>
#include <cstring>
#include <sys/uio.h>
#include <unistd.h>

namespace hmpprt {
namespace {

/// The part of `fringe` within `span`, which shares its copy.
Fringe clip(const Fringe &fringe, Span span) {
  span = span & fringe.span;
  return {span, {fringe.uploaded, fringe.uploaded.get() + (span.first - fringe.span.first)}};
}

template <class Owned, class Unowned>
void forEachPart(const std::vector<Fringe> &fringes, Span span, Owned owned, Unowned unowned) {
  for (const Fringe &fringe : fringes) {
    if (!fringe.span.overlaps(span))
      continue;
    if (span.first < fringe.span.first)
      owned(Span{span.first, fringe.span.first});
    unowned(clip(fringe, span));
    span.first = fringe.span.end;
  }
  if (!span.empty())
    owned(span);
}

bool probe(Span addresses) {
  std::array<iovec, 256> pages;
  std::array<char, pages.size()> samples;
  for (Span rest = addresses; !rest.empty();) {
    std::size_t count = 0;
    for (; count < pages.size() && !rest.empty(); ++count) {
      pages[count] = {reinterpret_cast<void *>(rest.first), 1}; // NOLINT(performance-no-int-to-ptr)
      rest.first = (rest.first | (PageBytes - 1)) + 1;
    }
    iovec local = {samples.data(), count};
    if (process_vm_readv(getpid(), &local, 1, pages.data(), count, 0) != ssize_t(count))
      return false;
  }
  return true;
}

} // namespace

bool isReadable(const std::byte *host, Span span, Span owned) {
  if (owned.contains(span))
    return true;
  if (!owned.overlaps(span))
    return probe(at(host, span));
  return probe(at(host, {span.first, owned.first})) && probe(at(host, {owned.end, span.end}));
}

void replaceFringes(std::vector<Fringe> &fringes, Span span, Span owned) {
  if (span.empty() || (fringes.empty() && owned.contains(span)))
    return;
  std::vector<Fringe> result;
  auto keep = [&](Span side) {
    for (const Fringe &fringe : fringes)
      if (fringe.span.overlaps(side))
        result.push_back(clip(fringe, side));
  };
  SpanSet ownedSet;
  ownedSet.insert(owned);
  keep({Everything.first, span.first});
  ownedSet.forEachGap(span, [&](Span gap) {
    result.push_back({gap, std::make_unique_for_overwrite<std::byte[]>(gap.size())});
  });
  keep({span.end, Everything.end});
  fringes = std::move(result);
}

void uploadWithFringes(Queue &queue, std::byte *origin, const ArgumentPlan &argument, Span span) {
  forEachPart(
      argument.fringes, span,
      [&](Span part) {
        queue.upload(origin + part.first, argument.source + part.first, Move(part).layout);
      },
      [&](const Fringe &part) {
        // A page that has gone since it was probed cannot be the program's.
        SafeReads reads;
        reads.add(part.uploaded.get(), argument.source + part.span.first, part.span.size());
        reads.finish();
        queue.upload(origin + part.span.first, part.uploaded.get(), Move(part.span).layout);
      });
}

void downloadWithFringes(Queue &queue, std::byte *origin, const ArgumentPlan &argument, Span span) {
  forEachPart(
      argument.fringes, span,
      [&](Span part) {
        queue.download(argument.host + part.first, origin + part.first, Move(part).layout);
      },
      [&](const Fringe &part) {
        std::size_t bytes = part.span.size();
        auto current = std::make_unique_for_overwrite<std::byte[]>(bytes);
        queue.download(current.get(), origin + part.span.first, Move(part.span).layout);
        std::byte *host = argument.host + part.span.first;
        for (std::size_t offset = 0; offset < bytes; offset += argument.elementBytes) {
          std::size_t length = std::min<std::size_t>(argument.elementBytes, bytes - offset);
          if (std::memcmp(&current[offset], &part.uploaded[offset], length) != 0)
            std::memcpy(host + offset, &current[offset], length);
        }
        std::memcpy(part.uploaded.get(), current.get(), bytes);
      });
}

} // namespace hmpprt
