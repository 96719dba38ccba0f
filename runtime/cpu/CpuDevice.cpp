#include "cpu/CpuDevice.h"

#include "core/Pool.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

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

constexpr std::size_t CacheLineBytes = CpuBufferAlignment;
constexpr std::size_t PageBytes = 4096;
constexpr std::size_t HugePageBytes = 2 << 20;
constexpr std::size_t PieceBytes = 256 << 10;

/// One core cannot use all of the memory's bandwidth.
template <class Step> void onAllThreads(const Layout &layout, Step step) {
  if (layout.movedBytes() < HugePageBytes) {
    step(0, layout);
    return;
  }
  Pieces pieces(layout, PieceBytes);
  auto takeShare = [&] {
    auto startOf = [&](int thread) { return pieces.size() * thread / omp_get_num_threads(); };
    std::size_t end = startOf(omp_get_thread_num() + 1);
    for (std::size_t index = startOf(omp_get_thread_num()); index < end; ++index) {
      Pieces::Piece piece = pieces[index];
      step(piece.offset, piece.layout);
    }
  };
  GOMP_parallel([](void *body) { (*static_cast<decltype(takeShare) *>(body))(); }, &takeShare, 0,
                0);
}

void copyOnAllThreads(void *to, const void *from, const Layout &layout) {
  onAllThreads(layout, [&](std::size_t offset, const Layout &piece) {
    copyRuns(static_cast<char *>(to) + offset, static_cast<const char *>(from) + offset, piece);
  });
}

class CpuQueue final : public Queue {
public:
  void upload(void *device, const void *host, const Layout &layout) override {
    copyOnAllThreads(device, host, layout);
  }

  void download(void *host, const void *device, const Layout &layout) override {
    copyOnAllThreads(host, device, layout);
  }

  void copy(void *to, const void *from, std::size_t bytes) override {
    copyOnAllThreads(to, from, {bytes});
  }

  void zero(void *device, std::size_t bytes) override {
    onAllThreads({bytes}, [&](std::size_t offset, const Layout &piece) {
      std::memset(static_cast<char *>(device) + offset, 0, piece.runBytes);
    });
  }

  Grid launch(const void *, const hmpprt_kernel &kernel, const Grid &, void **) override {
    stop(kernel.position, text("a CPU version cannot launch kernel '", kernel.name, "'"));
  }

  std::vector<Interval> wait() override { return {}; }
};

class Heap final : public Pool::Source {
public:
  void *obtain(std::size_t bytes) override {
    // Large blocks all start at the same place in a page, and would then share cache sets.
    std::size_t skew = bytes < PageBytes ? 0 : blocks++ * 5 * CacheLineBytes % PageBytes;
    void *block = nullptr;
    if (posix_memalign(&block, CacheLineBytes, CacheLineBytes + skew + bytes) != 0)
      return nullptr;
    char *address = static_cast<char *>(block) + CacheLineBytes + skew;
    std::memcpy(address - sizeof block, static_cast<void *>(&block), sizeof block);
    if (bytes >= 2 * HugePageBytes)
      adviseHugePages(address, bytes);
    return address;
  }

  void giveBack(void *address) override { std::free(static_cast<void **>(address)[-1]); }

private:
  /// Page faults are most of the cost of the first copy into a large buffer.
  static void adviseHugePages(void *block, std::size_t space) {
    std::align(PageBytes, PageBytes, block, space);
    madvise(block, space / PageBytes * PageBytes, MADV_HUGEPAGE);
  }

  std::atomic<std::size_t> blocks = 0;
};

class CpuDevice final : public Device {
public:
  CpuDevice() : Device(HMPPRT_CPU, 0, "cpu") {}

  Memory allocate(std::size_t bytes, const char *name) override {
    return pool.allocate(bytes, name);
  }

  void trim() override { pool.trim(); }

  std::unique_ptr<Queue> openQueue() override { return std::make_unique<CpuQueue>(); }

private:
  Heap heap;
  Pool pool{heap, static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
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
