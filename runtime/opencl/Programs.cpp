#include "opencl/Programs.h"

#include "core/CodeCache.h"
#include "core/Settings.h"

#include <cstring>

namespace hmpprt::opencl {
namespace {

std::string binaryOf(Program program) {
  std::string code(ask<Size>(api().clGetProgramInfo, program, ProgramBinarySizes), '\0');
  char *room = code.data();
  api().clGetProgramInfo(program, ProgramBinaries, sizeof room, static_cast<void *>(&room),
                         nullptr);
  return code;
}

} // namespace

void Programs::load(const hmpprt_version &version) {
  const std::lock_guard lock(mutex);
  if (loadedVersions.contains(&version))
    return;
  Owned<Program> &program = programs[version.module];
  if (!program) {
    checkArithmetic(version.options);
    const auto *source = static_cast<const char *>(version.module);
    // PoCL 3.1 makes wrong code of barriers in branches once it has optimised them.
    const bool mayBeMiscompiled =
        fact<std::string>(DeviceVersion).find("PoCL") != std::string::npos &&
        std::strstr(source, "barrier(");
    program = build(source, text(version.options, mayBeMiscompiled ? " -cl-opt-disable " : " ",
                                 settings().openClOptions));
  }
  for (const hmpprt_kernel *const *kernel = version.kernels; *kernel; ++kernel)
    checkFit(program.get(), **kernel);
  loadedVersions.insert(&version);
}

Owned<Kernel> Programs::makeKernel(const void *module, const char *name) {
  const std::lock_guard lock(mutex);
  return Owned<Kernel>(api().clCreateKernel(programs.at(module).get(), name));
}

void Programs::checkArithmetic(std::string_view options) const {
  if (fact<Count>(DeviceAddressBits) != 64)
    throw DeviceError("the device has no addresses of 64 bits");
  if (options.find("-cl-denorms-are-zero") != std::string_view::npos)
    return;
  const auto floats = fact<Flags>(DeviceFloatConfig);
  if (!(floats & KeepsSubnormals) || !(floats & RoundsCorrectly))
    throw DeviceError("the device flushes subnormal floats, or does not round their quotients "
                      "correctly, which only --fp=fast allows");
}

void Programs::checkFit(Program program, const hmpprt_kernel &kernel) const {
  const auto [x, y, z] = kernel.block;
  const Size threads = static_cast<Size>(x) * y * z;
  if (const auto most = fact<Size>(DeviceGroupThreads); threads > most)
    throw DeviceError(text("kernel '", kernel.name, "' has work-groups of ", threads,
                           ", and the device allows ", most));
  const Owned<Kernel> made(api().clCreateKernel(program, kernel.name));
  const auto bytes =
      ask<std::uint64_t>(api().clGetKernelWorkGroupInfo, made.get(), device, KernelLocalBytes);
  if (const auto most = fact<std::uint64_t>(DeviceLocalBytes); bytes > most)
    throw DeviceError(text("kernel '", kernel.name, "' needs ", bytes,
                           " bytes of local memory, and the device has ", most));
}

/// Null if the driver no longer takes it.
Owned<Program> Programs::buildCached(const std::string &code, const std::string &options) const {
  const Size bytes = code.size();
  const auto *start = reinterpret_cast<const unsigned char *>(code.data());
  Owned<Program> program(api().clCreateProgramWithBinary.unchecked(context, 1, &device, &bytes,
                                                                   &start, nullptr, nullptr));
  if (program && api().clBuildProgram.unchecked(program.get(), 1, &device, options.c_str(), nullptr,
                                                nullptr) != Success)
    return nullptr;
  return program;
}

Owned<Program> Programs::build(const char *source, const std::string &options) const {
  const auto name = fact<std::string>(DeviceName);
  const std::string key = text(name, "\n", fact<std::string>(DeviceVersion), "\n",
                               fact<std::string>(DriverVersion), "\n", options, "\n", source);
  if (const std::optional<std::string> code = findCachedCode(key))
    if (Owned<Program> program = buildCached(*code, options)) {
      log({}, text("kernels for ", name, " come from the cache"));
      return program;
    }

  Owned<Program> program(api().clCreateProgramWithSource(context, 1U, &source, nullptr));
  if (api().clBuildProgram.unchecked(program.get(), 1, &device, options.c_str(), nullptr,
                                     nullptr) != Success)
    throw DeviceError(text("its kernels do not build: ",
                           reasonIn(ask<std::string>(api().clGetProgramBuildInfo, program.get(),
                                                     device, ProgramBuildLog))));
  log({}, text("built kernels for ", name));
  if (isCachingCode())
    cacheCode(key, binaryOf(program.get()));
  return program;
}

} // namespace hmpprt::opencl
