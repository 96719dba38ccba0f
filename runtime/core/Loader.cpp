#include "core/Loader.h"

#include <dlfcn.h>

namespace hmpprt {

DriverLibrary::DriverLibrary(const char *title, std::initializer_list<const char *> files)
    : title(title) {
  for (const char *file : files) {
    handle = dlopen(file, RTLD_NOW);
    if (handle)
      return;
  }
  throw DeviceAbsent(text("no ", title, " (", dlerror(), ")"));
}

void *DriverLibrary::find(const char *symbol) const {
  void *address = dlsym(handle, symbol);
  if (!address)
    throw DeviceError(text("the ", title, " has no ", symbol));
  return address;
}

} // namespace hmpprt
