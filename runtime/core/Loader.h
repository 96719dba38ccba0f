#pragma once

#include "core/Device.h"

#include <initializer_list>
#include <variant>

namespace hmpprt {

/// A driver that is opened when a codelet first needs it, so that a program starts without it. It
/// stays loaded.
class DriverLibrary {
public:
  /// Takes the first of these files that is there, or throws `DeviceAbsent`.
  DriverLibrary(const char *title, std::initializer_list<const char *> files);

  template <class Address> void resolve(const char *symbol, Address &address) const {
    address = reinterpret_cast<Address>(find(symbol));
  }

private:
  void *find(const char *symbol) const;

  const char *title;
  void *handle = nullptr;
};

/// The outcome of the first call of `Probe`. Looking for a driver at every acquire would be slow.
template <auto Probe> const auto &probeOnce() {
  using Outcome = std::variant<decltype(Probe()), DeviceAbsent>;
  static const auto *outcome = [] {
    try {
      return new Outcome(Probe());
    } catch (const DeviceAbsent &absence) {
      return new Outcome(absence);
    }
  }();
  if (const auto *absence = std::get_if<DeviceAbsent>(outcome))
    throw *absence;
  return std::get<0>(*outcome);
}

} // namespace hmpprt
