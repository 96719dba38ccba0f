#include "cpu/CpuDevice.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

// The program chooses between libgomp and libomp, so neither's header is used.
extern "C" {
/// What `#pragma omp parallel` becomes under gcc; libomp has it too.
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
int omp_get_num_threads();
int omp_get_thread_num();
int omp_get_active_level();
int omp_get_max_active_levels();
int omp_get_max_threads();
int omp_get_thread_limit();
}

namespace hmpprt {
namespace {

constexpr std::size_t CacheLineBytes = 64;
constexpr std::size_t PageBytes = 4096;
constexpr std::size_t HugePageBytes = 2 << 20;

/// One core cannot use all of the memory's bandwidth.
void copyOnAllThreads(void *to, const void *from, std::size_t bytes) {
  if (bytes < HugePageBytes) {
    std::memcpy(to, from, bytes);
    return;
  }
  auto copyShare = [&] {
    std::size_t share = bytes / omp_get_num_threads() + 1;
    std::size_t begin = std::min(bytes, share * omp_get_thread_num());
    std::memcpy(static_cast<char *>(to) + begin, static_cast<const char *>(from) + begin,
                std::min(share, bytes - begin));
  };
  GOMP_parallel([](void *body) { (*static_cast<decltype(copyShare) *>(body))(); }, &copyShare, 0,
                0);
}

class CpuDevice final : public Device {
public:
  Memory allocate(std::size_t bytes, Contents contents, const char *name) override {
    // Large blocks all start at the same place in a page, and would then share cache sets.
    std::size_t skew = allocations++ * 5 * CacheLineBytes % PageBytes;
    std::size_t space = bytes + skew + CacheLineBytes;
    void *block = contents == Contents::Zero ? std::calloc(space, 1) : std::malloc(space);
    if (!block)
      throw DeviceError(text("out of memory for the ", bytes, " bytes of '", name, "'"));
    if (bytes >= 2 * HugePageBytes)
      adviseHugePages(block, space);
    void *aligned = block;
    std::align(CacheLineBytes, bytes + skew, aligned, space);
    return {static_cast<char *>(aligned) + skew, [block](void *) { std::free(block); }};
  }

  void upload(void *device, const void *host, std::size_t bytes) override {
    copyOnAllThreads(device, host, bytes);
  }

  void download(void *host, const void *device, std::size_t bytes) override {
    copyOnAllThreads(host, device, bytes);
  }

  void copy(void *to, const void *from, std::size_t bytes) override {
    copyOnAllThreads(to, from, bytes);
  }

  void launch(const hmpprt_kernel &kernel, const Grid &, void **) override {
    stop(kernel.position, text("a CPU version cannot launch kernel '", kernel.name, "'"));
  }

  std::vector<Interval> wait() override { return {}; }

private:
  /// Page faults are most of the cost of the first copy into a large buffer.
  static void adviseHugePages(void *block, std::size_t space) {
    std::align(PageBytes, PageBytes, block, space);
    madvise(block, space / PageBytes * PageBytes, MADV_HUGEPAGE);
  }

  std::size_t allocations = 0;
};

} // namespace

std::unique_ptr<Device> openCpuDevice() {
  return std::make_unique<CpuDevice>();
}

int availableCpuThreads() {
  if (omp_get_active_level() >= omp_get_max_active_levels())
    return 1;
  return std::min(omp_get_max_threads(), omp_get_thread_limit());
}

} // namespace hmpprt
