#pragma once

#include <functional>

namespace hmppemu {

/// While it lives, a fault on this thread goes to `report`, which ends the program. A fault on
/// another thread goes to the program's own handler. Only one may live at a time.
class FaultHandler {
public:
  using Report = std::function<void(int signal, const void *address)>;

  explicit FaultHandler(Report report);
  FaultHandler(const FaultHandler &) = delete;
  FaultHandler &operator=(const FaultHandler &) = delete;
  ~FaultHandler();

private:
  Report report;
};

} // namespace hmppemu
