#include "core/Span.h"

namespace hmpprt {

void SpanSet::merge(Span span) {
  auto first = firstAfter(span.first - 1);
  auto last = first;
  for (; last != spans.end() && last->first <= span.end; ++last)
    span = hull(span, *last);
  spans.insert(spans.erase(first, last), span);
}

void SpanSet::cut(Span span) {
  auto first = firstAfter(span.first);
  auto last = std::ranges::lower_bound(first, spans.cend(), span.end, {}, &Span::first);
  Span below = {first->first, span.first};
  Span above = {span.end, std::prev(last)->end};
  auto place = spans.erase(first, last);
  for (Span kept : {above, below})
    if (!kept.empty())
      place = spans.insert(place, kept);
}

} // namespace hmpprt
