#include "core/Mirrors.h"

#include "core/Lasting.h"

namespace hmpprt {
namespace {

constexpr std::size_t RememberedEndings = 256;

Span addressesOf(const Mirror &mirror) {
  return at(mirror.host, hull(mirror.whole(), {0, 1}));
}

} // namespace

Mirrors &mirrors() {
  return lasting<Mirrors>();
}

Mirror *Mirrors::find(const std::byte *host) {
  auto after = byAddress.upper_bound(numberOf(host));
  if (after == byAddress.begin())
    return nullptr;
  Mirror &mirror = std::prev(after)->second;
  return numberOf(host) < addressesOf(mirror).end ? &mirror : nullptr;
}

Mirror &Mirrors::add(Mirror mirror) {
  Span addresses = addressesOf(mirror);
  Mirror *old = find(mirror.host);
  if (old && old->host == mirror.host && old->bytes == mirror.bytes)
    return *old;
  auto each = byAddress.lower_bound(old ? numberOf(old->host) : addresses.first);
  while (each != byAddress.end() && each->first < addresses.end) {
    each->second.contents.drop();
    each = byAddress.erase(each);
  }
  return byAddress.emplace(addresses.first, std::move(mirror)).first->second;
}

std::shared_ptr<Buffer> Mirrors::drop(Mirror &mirror, Ending ending) {
  dropped.push_front({addressesOf(mirror), ending});
  if (dropped.size() > RememberedEndings)
    dropped.pop_back();
  std::shared_ptr<Buffer> buffer = mirror.contents.drop();
  byAddress.erase(numberOf(mirror.host));
  return buffer;
}

void Mirrors::stopMissing(Position position, const std::string &subject,
                          const std::byte *host) const {
  for (const auto &[addresses, ending] : dropped)
    if (addresses.overlaps(at(host, {0, 1})))
      stop(position, text(subject, " has no mirror: the ", ending.directive, " at ",
                          spell(ending.position), " discarded it"));
  stop(position, text(subject, " has no mirror; make one with `allocate, data[...], size={...}`"));
}

} // namespace hmpprt
