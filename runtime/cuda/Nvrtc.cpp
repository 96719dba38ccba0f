#include "cuda/Nvrtc.h"

#include "core/CodeCache.h"
#include "cuda/Toolkit.h"

#include <iterator>
#include <sstream>

namespace hmpprt::cuda {
namespace {

using Program = void *;

struct Nvrtc {
  ToolkitLibrary library{"NVRTC", "nvrtc", {13, 12}};
  ToolkitFunction<int *, int *> version{library, "nvrtcVersion"};
  ToolkitFunction<int *> countArchitectures{library, "nvrtcGetNumSupportedArchs"};
  ToolkitFunction<int *> listArchitectures{library, "nvrtcGetSupportedArchs"};
  ToolkitFunction<Program *, const char *, const char *, int, const char *const *,
                  const char *const *>
      create{library, "nvrtcCreateProgram"};
  ToolkitFunction<Program, int, const char *const *> compile{library, "nvrtcCompileProgram"};
  ToolkitFunction<Program *> destroy{library, "nvrtcDestroyProgram"};

  /// `part` is `ProgramLog`, `CUBIN` or `PTX`.
  std::string get(Program program, const char *part) const {
    std::size_t bytes = 0;
    ToolkitFunction<Program, std::size_t *>(library, text("nvrtcGet", part, "Size"))(program,
                                                                                     &bytes);
    std::string contents(bytes, '\0');
    ToolkitFunction<Program, char *>(library, text("nvrtcGet", part))(program, contents.data());
    return contents;
  }

  int nearestArchitecture(int capability) const {
    int count = 0;
    countArchitectures(&count);
    std::vector<int> rising(count);
    listArchitectures(rising.data());
    std::erase_if(rising, [&](int architecture) { return architecture > capability; });
    if (rising.empty())
      throw DeviceError(text("this NVRTC does not build for sm_", capability));
    return rising.back();
  }
};

std::string compileWith(const Nvrtc &nvrtc, const char *source, const std::string &options,
                        const char *part) {
  std::istringstream line(options);
  const std::vector<std::string> words(std::istream_iterator<std::string>(line), {});
  std::vector<const char *> arguments;
  arguments.reserve(words.size());
  for (const std::string &word : words)
    arguments.push_back(word.c_str());

  Program program = nullptr;
  nvrtc.create(&program, source, "kernels.cu", 0, nullptr, nullptr);
  const std::shared_ptr<void> owner(program, [&](Program made) { nvrtc.destroy.quietly(&made); });
  try {
    nvrtc.compile(program, static_cast<int>(arguments.size()), arguments.data());
  } catch (const DeviceError &) {
    throw DeviceError(
        text("its kernels do not build: ", reasonIn(nvrtc.get(program, "ProgramLog"))));
  }
  return nvrtc.get(program, part);
}

} // namespace

std::string compileModule(const char *source, const char *options, int capability) {
  const Nvrtc nvrtc;
  int major = 0;
  int minor = 0;
  nvrtc.version(&major, &minor);
  const int architecture = nvrtc.nearestArchitecture(capability);
  const bool isKnown = architecture == capability;
  const std::string all = text(options, isKnown ? " -arch=sm_" : " -arch=compute_", architecture);
  const std::string key = text("NVRTC ", major, ".", minor, "\n", all, "\n", source);
  if (std::optional<std::string> code = findCachedCode(key)) {
    log({}, text("kernels for sm_", capability, " come from the cache"));
    return *code;
  }
  std::string code = compileWith(nvrtc, source, all, isKnown ? "CUBIN" : "PTX");
  log({}, text("built kernels for sm_", capability));
  cacheCode(key, code);
  return code;
}

} // namespace hmpprt::cuda
