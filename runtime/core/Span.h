#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace hmpprt {

/// Bytes from `first` up to but not including `end`: of a buffer, or of the host's address space.
struct Span {
  long first = 0;
  long end = 0;

  bool empty() const { return end <= first; }
  std::size_t size() const { return empty() ? 0 : end - first; }
  bool contains(Span other) const {
    return other.empty() || (first <= other.first && other.end <= end);
  }
  bool overlaps(Span other) const {
    return std::max(first, other.first) < std::min(end, other.end);
  }
  Span operator&(Span other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }
  Span operator+(long offset) const { return {first + offset, end + offset}; }
};

/// Stands for an unknown size. It is far from overflowing when an address is added.
inline constexpr Span Everything = {LONG_MIN / 4, LONG_MAX / 4};

inline Span firstBytes(std::size_t bytes) {
  return {0, static_cast<long>(bytes)};
}

inline Span hull(Span a, Span b) {
  if (a.empty() || b.empty())
    return a.empty() ? b : a;
  return {std::min(a.first, b.first), std::max(a.end, b.end)};
}

inline long numberOf(const volatile void *address) {
  return static_cast<long>(reinterpret_cast<std::uintptr_t>(address));
}

/// The addresses of a span that is counted from `origin`.
inline Span at(const volatile void *origin, Span span) {
  return span + numberOf(origin);
}

class SpanSet {
public:
  bool empty() const { return spans.empty(); }
  void clear() { spans.clear(); }
  void insert(Span span) {
    if (!contains(span))
      merge(span);
  }
  void erase(Span span) {
    if (overlaps(span))
      cut(span);
  }
  bool contains(Span span) const {
    if (span.empty())
      return true;
    auto found = firstAfter(span.first);
    return found != spans.end() && found->contains(span);
  }
  bool overlaps(Span span) const {
    auto found = firstAfter(span.first);
    return found != spans.end() && found->overlaps(span);
  }
  Span bounds() const { return empty() ? Span() : Span{spans.front().first, spans.back().end}; }

  /// Each visits parts of `span` in rising order: those in the set, or those outside it.
  template <class Visit> void forEachIn(Span span, Visit visit) const {
    for (auto each = firstAfter(span.first); each != spans.end() && each->overlaps(span); ++each)
      visit(*each & span);
  }
  template <class Visit> void forEachGap(Span span, Visit visit) const {
    Span rest = span;
    forEachIn(span, [&](Span part) {
      if (rest.first < part.first)
        visit(Span{rest.first, part.first});
      rest.first = part.end;
    });
    if (!rest.empty())
      visit(rest);
  }

private:
  void merge(Span span);
  void cut(Span span);

  /// The first that ends after `offset`.
  std::vector<Span>::const_iterator firstAfter(long offset) const {
    return std::ranges::upper_bound(spans, offset, {}, &Span::end);
  }

  std::vector<Span> spans; ///< Rising, and none touches the next.
};

} // namespace hmpprt
