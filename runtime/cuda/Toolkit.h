#pragma once

#include "core/Device.h"

#include <initializer_list>

// The libraries of CUDA's toolkit are opened when a codelet first needs them, so that a program
// starts without them.
namespace hmpprt::cuda {

/// Stays loaded.
class ToolkitLibrary {
public:
  /// Takes the first of these versions of `libSTEM.so` that is there, or throws.
  ToolkitLibrary(const char *title, const char *stem, std::initializer_list<int> versions);

  void *find(const std::string &symbol) const;

private:
  const char *title;
  void *handle = nullptr;
};

/// A function whose every call is checked: both libraries give 0 for success.
template <class... Parameters> class ToolkitFunction {
public:
  ToolkitFunction(const ToolkitLibrary &library, std::string symbol)
      : name(std::move(symbol)),
        address(reinterpret_cast<int (*)(Parameters...)>(library.find(name))) {}

  void operator()(Parameters... arguments) const {
    if (int status = address(arguments...))
      throw DeviceError(text(name, " gave status ", status));
  }

  /// For giving things back.
  void quietly(Parameters... arguments) const { address(arguments...); }

private:
  std::string name;
  int (*address)(Parameters...);
};

} // namespace hmpprt::cuda
