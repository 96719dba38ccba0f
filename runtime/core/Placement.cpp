#include "core/Placement.h"

#include "core/Lasting.h"
#include "core/Settings.h"

#include <span>

namespace hmpprt {
namespace {

constexpr hmpprt_version CpuWithoutCode = {HMPPRT_CPU, nullptr, nullptr};

unsigned bitOf(hmpprt_target target) {
  return 1U << target;
}

/// Those that `HMPP_TARGET` rules out.
struct BannedTargets {
  BannedTargets() {
    for (hmpprt_target target : Targets)
      if (!settings().target.empty() && settings().target != nameOf(target))
        bits |= bitOf(target);
  }

  unsigned bits = 0;
};

} // namespace

std::string describe(const hmpprt_codelet &codelet) {
  return text(codelet.is_region ? "region '" : "codelet '",
              *codelet.label ? codelet.label : codelet.function, "'");
}

const hmpprt_version *Placement::firstVersion(unsigned failedTargets) const {
  for (const auto &version : std::span(codelet->code->versions, codelet->code->version_count))
    if (!((failedTargets | lasting<BannedTargets>().bits) & bitOf(version.target)))
      return &version;
  return nullptr;
}

const hmpprt_version &Placement::version(Position position) const {
  if (!codelet)
    return CpuWithoutCode;
  const hmpprt_version *found = firstVersion(failures->targets);
  if (!found)
    stop(position, text(settings().fallbackBan(), ", but ", describe(*codelet),
                        " was built with no such version"));
  return *found;
}

void Placement::fallBack(Position position, const hmpprt_version &failed,
                         const DeviceError &error) const {
  if (!codelet)
    stop(position, error.what());
  std::string failure =
      text(describe(*codelet), " cannot run on ", nameOf(failed.target), ": ", error.what());
  if (settings().forbidsFallback)
    stop(position, text(failure, "; ", settings().fallbackBan(), " forbids a fallback"));
  const hmpprt_version *next = firstVersion(failures->targets | bitOf(failed.target));
  if (!next || failed.target == HMPPRT_CPU)
    stop(position, failure);
  failures->targets |= bitOf(failed.target);

  std::string message = text(failure, "; fallback to ", nameOf(next->target));
  if (dynamic_cast<const DeviceAbsent *>(&error) || failures->hasWarned.exchange(true))
    log(position, message);
  else
    warn(position, message);
}

Device &Placement::acquire(Position position) const {
  Device *acquired = nullptr;
  withFallback(position, [&](Device &device, const hmpprt_version &) { acquired = &device; });
  return *acquired;
}

} // namespace hmpprt
