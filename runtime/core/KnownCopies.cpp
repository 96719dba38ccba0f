#include "core/KnownCopies.h"

#include "core/Lasting.h"

namespace hmpprt {
namespace {

thread_local Stretch currentStretch = 0;

Span onlySpan(const std::vector<Move> &moves) {
  return moves.size() == 1 && moves.front().layout.isContiguous() ? moves.front().span : Span();
}

/// Where the buffer equals the host after the plan, leaving other arguments aside.
Span equalSpan(const ArgumentPlan &argument) {
  if (argument.isTable || !argument.fringes.empty() || argument.source != argument.host)
    return {};
  Span downloaded = onlySpan(argument.downloads);
  Span uploaded = downloaded.contains(argument.written) ? onlySpan(argument.uploads) : Span();
  return uploaded.contains(downloaded) ? uploaded : downloaded;
}

bool isDisturbed(const Plan &plan, const ArgumentPlan &argument, Span span) {
  return std::ranges::any_of(plan.arguments, [&](const ArgumentPlan &other) {
    auto overwrites = [&](const Move &move) {
      return other.onHost(move.span).overlaps(at(argument.host, span));
    };
    return &other != &argument &&
           (other.buffer == argument.buffer || std::ranges::any_of(other.downloads, overwrites));
  });
}

} // namespace

void beginStretch() {
  static std::atomic<Stretch> latest = 0;
  currentStretch = ++latest;
}

Stretch stretchOf(const hmpprt_directive &directive) {
  return directive.is_quiet ? currentStretch : 0;
}

KnownCopies &knownCopies() {
  return lasting<KnownCopies>();
}

bool KnownCopies::holds(const ArgumentPlan &argument, Span span, Stretch stretch) const {
  return std::ranges::any_of(copies, [&](const Copy &copy) {
    return copy.buffer == argument.buffer.get() && copy.host == argument.host &&
           copy.stretch == stretch && copy.span.contains(span);
  });
}

void KnownCopies::update(const Plan &plan, Stretch stretch) {
  if (copies.empty() && stretch == 0)
    return;
  for (const ArgumentPlan &argument : plan.arguments) {
    if (!argument.uploads.empty() || !argument.written.empty() || !argument.scalar.empty())
      forgetBuffer(argument.buffer.get());
    for (const Move &move : argument.downloads)
      forgetHost(argument.onHost(move.span));
  }
  for (const ArgumentPlan &argument : plan.arguments) {
    Span span = equalSpan(argument);
    if (stretch == 0 || span.empty() || isDisturbed(plan, argument, span))
      continue;
    forgetBuffer(argument.buffer.get());
    copies.push_back({argument.buffer.get(), argument.host, span, stretch});
  }
}

void KnownCopies::forgetBuffer(const Buffer *buffer) {
  std::erase_if(copies, [&](const Copy &copy) { return copy.buffer == buffer; });
}

void KnownCopies::forgetHost(Span addresses) {
  std::erase_if(copies,
                [&](const Copy &copy) { return at(copy.host, copy.span).overlaps(addresses); });
}

} // namespace hmpprt
