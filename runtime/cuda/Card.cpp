#include "cuda/Card.h"

#include "core/Settings.h"
#include "cuda/Nvrtc.h"

#include <cstdlib>

namespace hmpprt::cuda {
namespace {

void allocateBuffers(Stage &stage) {
  std::size_t bytes = settings().copyChunkBytes;
  void *memory = nullptr;
  // From ordinary memory the driver copies too, only more slowly.
  if (!driver().cuMemHostAlloc.quietly(&memory, 2 * bytes, Portable))
    memory = std::malloc(2 * bytes);
  if (!memory)
    throw DeviceError("out of host memory for a transfer");
  stage.buffers = {static_cast<char *>(memory), static_cast<char *>(memory) + bytes};
}

} // namespace

int Card::capability() const {
  int major = 0;
  int minor = 0;
  driver().cuDeviceGetAttribute(&major, CardAttribute::CapabilityMajor, facts.handle);
  driver().cuDeviceGetAttribute(&minor, CardAttribute::CapabilityMinor, facts.handle);
  return 10 * major + minor;
}

Module Card::load(const void *image, const char *options) {
  std::lock_guard lock(moduleMutex);
  if (auto found = modules.find(image); found != modules.end())
    return found->second;
  InContext inside(context);
  Module module = nullptr;
  const std::string code =
      options ? compileModule(static_cast<const char *>(image), options, capability()) : "";
  driver().cuModuleLoadData(&module, options ? code.c_str() : image);
  return modules[image] = module;
}

void Card::load(const hmpprt_version &version) {
  if (std::lock_guard lock(moduleMutex); loadedVersions.contains(&version))
    return;
  InContext inside(context);
  load(version.module, version.options);
  for (const hmpprt_kernel *const *kernel = version.kernels; kernel && *kernel; ++kernel)
    function(version.module, (*kernel)->name);
  std::lock_guard lock(moduleMutex);
  loadedVersions.insert(&version);
}

Function Card::function(const void *image, const char *name) {
  Module module = load(image);
  std::lock_guard lock(moduleMutex);
  if (auto found = functions.find({image, name}); found != functions.end())
    return found->second;
  Function function = nullptr;
  driver().cuModuleGetFunction(&function, module, name);
  return functions[{image, name}] = function;
}

ConstantMemory &Card::constants(const void *image) {
  Module module = load(image);
  std::lock_guard lock(moduleMutex);
  ConstantMemory &memory = constantMemories[image];
  if (!memory.lastUse) {
    Event made = nullptr;
    driver().cuModuleGetGlobal(&memory.address, nullptr, module, "hmpp_constants");
    driver().cuEventCreate(&made, EventUntimed);
    memory.lastUse = made;
  }
  return memory;
}

Card::BorrowedStage Card::borrowStage() {
  BorrowedStage stage(nullptr, {this});
  if (std::lock_guard lock(stageMutex); !idleStages.empty()) {
    stage.reset(idleStages.back());
    idleStages.pop_back();
  }
  if (!stage)
    stage.reset(new Stage{});
  // After a failure, the next borrower makes what is missing.
  for (Event &event : stage->events) {
    Event made = event;
    if (!made)
      driver().cuEventCreate(&made, EventUntimed);
    event = made;
  }
  if (!stage->buffers[0])
    allocateBuffers(*stage);
  return stage;
}

void Card::StageReturner::operator()(Stage *stage) const {
  std::lock_guard lock(card->stageMutex);
  card->idleStages.push_back(stage);
}

// Not the driver's stream-ordered pool, whose memory a CUDA-aware MPI cannot share between ranks.
void *Card::obtain(std::size_t bytes) {
  InContext inside(context);
  Pointer pointer = 0;
  // A kernel may read the whole of a vector that starts in the block.
  if (!driver().cuMemAlloc.unless(ErrorOutOfMemory, &pointer, (bytes + 15) / 16 * 16))
    return nullptr;
  return reinterpret_cast<void *>(pointer);
}

void Card::giveBack(void *address) {
  quietlyIn(context, [&] { driver().cuMemFree.quietly(pointerTo(address)); });
}

} // namespace hmpprt::cuda
