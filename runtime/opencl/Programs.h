#pragma once

#include "hmpp/code.h"
#include "opencl/Api.h"

#include <map>
#include <mutex>
#include <set>

namespace hmpprt::opencl {

/// The sources that have been built for one device. Any thread may use it.
class Programs {
public:
  Programs(Context context, DeviceId device) : context(context), device(device) {}

  /// Builds the version's source, or takes it from the cache. Throws `DeviceError` with what the
  /// device lacks for it.
  void load(const hmpprt_version &version);

  /// Of a module that is loaded. A kernel holds its arguments, so each queue needs its own.
  Owned<Kernel> makeKernel(const void *module, const char *name);

private:
  Owned<Program> build(const char *source, const std::string &options) const;
  Owned<Program> buildCached(const std::string &code, const std::string &options) const;
  void checkArithmetic(std::string_view options) const;
  void checkFit(Program program, const hmpprt_kernel &kernel) const;

  template <class Value> Value fact(Query query) const {
    return ask<Value>(api().clGetDeviceInfo, device, query);
  }

  Context context;
  DeviceId device;
  std::mutex mutex;
  std::map<const void *, Owned<Program>> programs;
  std::set<const hmpprt_version *> loadedVersions;
};

} // namespace hmpprt::opencl
