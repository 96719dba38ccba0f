#include "cuda/Toolkit.h"

#include <dlfcn.h>

namespace hmpprt::cuda {

ToolkitLibrary::ToolkitLibrary(const char *title, const char *stem,
                               std::initializer_list<int> versions)
    : title(title) {
  std::string firstFailure;
  for (const char *folder : {"", "/usr/local/cuda/lib64/"}) {
    for (int version : versions) {
      handle = dlopen(text(folder, "lib", stem, ".so.", version).c_str(), RTLD_NOW);
      if (handle)
        return;
      if (firstFailure.empty())
        firstFailure = dlerror();
    }
  }
  throw DeviceError(text("no ", title, " (", firstFailure, "); add its folder to LD_LIBRARY_PATH"));
}

void *ToolkitLibrary::find(const std::string &symbol) const {
  void *address = dlsym(handle, symbol.c_str());
  if (!address)
    throw DeviceError(text(title, " has no ", symbol));
  return address;
}

} // namespace hmpprt::cuda
