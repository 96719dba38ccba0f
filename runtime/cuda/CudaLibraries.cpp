#include "cuda/CudaLibraries.h"

#include "cuda/Blas.h"
#include "cuda/Transforms.h"

#include <optional>

namespace hmpprt::cuda {
namespace {

class CudaLibraries final : public Libraries {
public:
  CudaLibraries(Context context, Stream stream, KernelClock &clock)
      : context(context), stream(stream), clock(clock) {}

  void open(int libraries) override {
    InContext inside(context);
    if ((libraries & HMPPRT_BLAS) && !cublas)
      cublas.emplace(stream);
    if ((libraries & HMPPRT_FFT) && !cufft)
      cufft.emplace(stream);
  }

  /// A native function may use any stream, so only waiting can order it.
  void beginCall(hmpprt_library library) override {
    if (isTracing()) {
      InContext inside(context);
      clock.start(stream);
    }
    if (library != HMPPRT_NATIVE)
      return;
    driver().cuStreamSynchronize(stream);
    driver().cuCtxPushCurrent(context);
  }

  void endCall(hmpprt_library library) override {
    if (library == HMPPRT_NATIVE) {
      Context left = nullptr;
      driver().cuCtxPopCurrent(&left);
    }
    InContext inside(context);
    if (library == HMPPRT_NATIVE)
      driver().cuCtxSynchronize();
    if (isTracing())
      clock.stop(stream);
  }

  void blas(const hmpprt_blas_call &call) override {
    InContext inside(context);
    (cublas ? *cublas : cublas.emplace(stream)).call(call);
  }

  void transform(const hmpprt_transform_call &call, const Scratch &scratch) override {
    InContext inside(context);
    // Finding memory may wait for the stream, which reads the clock and drops the call's start.
    auto scratchThenStart = [&](std::size_t bytes) {
      void *memory = scratch(bytes);
      if (isTracing())
        clock.start(stream);
      return memory;
    };
    (cufft ? *cufft : cufft.emplace(stream)).transform(call, scratchThenStart);
  }

private:
  Context context;
  Stream stream;
  KernelClock &clock;
  std::optional<Blas> cublas;
  std::optional<Transforms> cufft;
};

} // namespace

std::unique_ptr<Libraries> librariesOn(Context context, Stream stream, KernelClock &clock) {
  return std::make_unique<CudaLibraries>(context, stream, clock);
}

} // namespace hmpprt::cuda
