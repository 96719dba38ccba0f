// Drives the device interface alone, with the mock driver behind CUDA. Arguments: a target and a
// case. A case prints what its test checks, and aborts on wrong data.
#include "mock_cuda.h"

#include "core/Device.h"
#include "hmpp/emulator_module.h"

#include <cassert>
#include <cstdio>
#include <cstring>
#include <map>
#include <random>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

extern "C" {
int cuDevicePrimaryCtxRetain(void **context, int card);
int cuCtxPushCurrent_v2(void *context);
int cuCtxPopCurrent_v2(void **context);
int cuMemHostRegister_v2(void *begin, std::size_t bytes, unsigned flags);
}

using namespace hmpprt;

namespace {

using Bytes = std::vector<unsigned char>;
constexpr std::size_t Page = 4096;

hmpprt_target target;

Device &device() {
  return findDevice(target, {});
}

Bytes noise(std::size_t count, unsigned seed) {
  Bytes bytes(count);
  std::minstd_rand random(seed + 1);
  for (unsigned char &byte : bytes)
    byte = random() >> 8;
  return bytes;
}

unsigned char *mapPages(std::size_t bytes) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  return static_cast<unsigned char *>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0));
}

std::vector<std::size_t> offsetsOfRuns(const Layout &layout) {
  std::vector<std::size_t> offsets = {0};
  for (auto [count, stride] : layout.repeats)
    for (std::size_t index = 0, inner = offsets.size(); index < (count - 1) * inner; ++index)
      offsets.push_back(offsets[index] + stride);
  return offsets;
}

/// Prints how much the mock's counts grow while it lives.
struct Growth {
  explicit Growth(const char *title) : title(title) {
    for (auto &[name, count] : before)
      count = mock_count(name);
  }

  ~Growth() {
    std::printf("%s:", title);
    for (auto [name, count] : before)
      std::printf(" %s=%ld", name, mock_count(name) - count);
    std::puts("");
  }

  const char *title;
  std::vector<std::pair<const char *, long>> before = {
      {"copies", 0}, {"pitched", 0}, {"packs", 0}, {"direct", 0}, {"pageable", 0}};
};

/// Moves a layout up and down, `skew` bytes into `host`, and checks every byte on both sides.
void roundTrip(Queue &queue, unsigned char *host, std::size_t skew, const Layout &layout,
               const char *title = nullptr) {
  std::size_t total = skew + layout.spannedBytes() + 3;
  Bytes background = noise(total, 1);
  Bytes values = noise(total, layout.runBytes + 1);
  Bytes expected = background;
  for (std::size_t offset : offsetsOfRuns(layout))
    std::memcpy(&expected[skew + offset], &values[skew + offset], layout.runBytes);

  Memory memory = device().allocate(total, "a");
  auto *first = static_cast<unsigned char *>(memory.get()) + skew;
  Bytes seen(total);
  queue.upload(memory.get(), background.data(), {total});
  std::memcpy(host, values.data(), total);
  auto growth = title ? std::make_unique<Growth>(title) : nullptr;
  queue.upload(first, host + skew, layout);
  growth.reset();
  queue.download(seen.data(), memory.get(), {total});
  assert(seen == expected);

  queue.upload(memory.get(), values.data(), {total});
  std::memcpy(host, background.data(), total);
  queue.download(host + skew, first, layout);
  assert(std::memcmp(host, expected.data(), total) == 0);
  assert(mock_context_depth() == 0);
}

Layout randomLayout(std::minstd_rand &random) {
  std::size_t unit = 1 << random() % 6;
  Layout layout = {unit * (1 + random() % (random() % 3 ? 5 : 700))};
  for (int rank = random() % 10; rank > 0 && layout.spannedBytes() < 20000; --rank)
    layout.repeats.push_back(
        {2 + random() % (rank > 2 ? 2 : 60), layout.spannedBytes() + unit * (1 + random() % 3)});
  return layout;
}

/// Several threads, each with a queue. Half of the layouts are in locked memory.
void layouts() {
  auto drive = [](unsigned seed) {
    std::minstd_rand random(seed);
    auto queue = device().openQueue();
    for (int round = 0; round < 30; ++round) {
      Layout layout = randomLayout(random);
      Bytes host(layout.spannedBytes() + 64);
      Pin pin = round % 2 ? device().pin(host.data(), host.size()) : nullptr;
      roundTrip(*queue, host.data(), random() % 2 ? 0 : random() % 33, layout);
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned seed : {11, 222, 3333})
    threads.emplace_back(drive, seed);
}

void large() {
  auto queue = device().openQueue();
  Bytes host(6 << 20);
  roundTrip(*queue, host.data(), 1, {(5 << 20) + 7}, "run");
  roundTrip(*queue, host.data(), 2, {3, {{800000, 7}}}, "section");
  Memory first = device().allocate(host.size(), "first");
  Memory second = device().allocate(host.size(), "second");
  queue->zero(first.get(), host.size());
  queue->copy(second.get(), first.get(), host.size());
  queue->download(host.data(), second.get(), {host.size()});
  assert(host == Bytes(host.size()));
}

void sections() {
  auto queue = device().openQueue();
  unsigned char *host = mapPages(4 << 20);
  Layout rows = {400, {{500, 1000}}};
  Layout box = {512, {{200, 600}, {2, 600 * 210}}};
  Layout column = {4, {{5000, 400}}};
  roundTrip(*queue, host, 4, rows, "rows");
  roundTrip(*queue, host, 4, box, "box");
  roundTrip(*queue, host, 4, column, "column");
  roundTrip(*queue, host, 1, {3, {{5, 7}, {5, 41}, {5, 300}, {5, 2000}}}, "rank 4");
  Pin pin = device().pin(host, 4 << 20);
  roundTrip(*queue, host, 4, rows, "locked rows");
  roundTrip(*queue, host, 4, box, "locked box");
  roundTrip(*queue, host, 4, column, "locked column");
}

/// Strides and offsets that 32 bits cannot hold. Only the pages of the runs are ever touched.
void far() {
  auto queue = device().openQueue();
  for (Layout layout : {Layout{300, {{3, (1UL << 31) + 8}}}, Layout{300, {{5, 1UL << 30}}},
                        Layout{1, {{2, 5}, {3, (1UL << 31) + 1}}}}) {
    Memory memory = device().allocate(layout.spannedBytes(), "a");
    unsigned char *host = mapPages(layout.spannedBytes());
    unsigned char *back = mapPages(layout.spannedBytes());
    unsigned char value = 0;
    for (std::size_t offset : offsetsOfRuns(layout))
      host[offset] = ++value;
    queue->upload(memory.get(), host, layout);
    queue->download(back, memory.get(), layout);
    for (std::size_t offset : offsetsOfRuns(layout)) {
      queue->download(&value, static_cast<char *>(memory.get()) + offset, {1});
      assert(value == host[offset] && value == back[offset]);
    }
  }
}

void pins() {
  auto queue = device().openQueue();
  unsigned char *host = mapPages(100 * Page);
  auto report = [](const char *title) { std::printf("%s: %ld\n", title, mock_count("locked")); };
  roundTrip(*queue, host, 0, {40 * Page}, "unasked");
  report("unasked");

  Pin left = device().pin(host + 100, 10 * Page);
  roundTrip(*queue, host, 100, {10 * Page}, "exact");
  Pin right = device().pin(host + 100 + 10 * Page, 10 * Page);
  roundTrip(*queue, host, 100 + 10 * Page, {10 * Page}, "shared page");
  roundTrip(*queue, host, 0, {40 * Page}, "straddling");
  roundTrip(*queue, host, 0, {1000, {{100, 1500}}}, "straddling section");
  Pin inner = device().pin(host + 2 * Page, Page);
  left.reset();
  right.reset();
  report("inner");
  inner.reset();
  report("none");

  void *context = nullptr;
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxPushCurrent_v2(context);
  cuMemHostRegister_v2(host + Page, 10 * Page, 1);
  cuMemHostRegister_v2(host + 11 * Page, 10 * Page, 1);
  cuCtxPopCurrent_v2(&context);
  device().pin(host + Page, 10 * Page).reset();
  roundTrip(*queue, host, 50, {40 * Page}, "the program's");
  report("the program's");
}

void pool() {
  auto report = [](const char *title) {
    std::printf("%s: allocations=%ld live=%ld\n", title, mock_count("allocations"),
                mock_count("live"));
  };
  for (std::size_t bytes = 10000; bytes < 10100; ++bytes) {
    Memory first = device().allocate(bytes, "first");
    Memory second = device().allocate(bytes, "second");
    assert(first != second);
  }
  report("loop");
  for (std::size_t bytes : {40000, 60000, 90000, 130000})
    device().allocate(bytes, "a");
  report("bounded");
  Memory all = device().allocate(1000000, "all");
  report("full");
  all.reset();
  device().allocate(8, "a");
  device().trim();
  report("trimmed");
  device().allocate(1000001, "more");
}

const mock_module module = {"k", [](long, void **) {}};
const hmpprt_kernel kernel = {"k", {"k.c", 1}, {1, 1, 1}};

void launches() {
  auto queue = device().openQueue();
  long calls = 0;
  for (int round = 0; round < 2; ++round) {
    calls = mock_count("calls");
    queue->launch(&module, kernel, {1, 1, 1}, nullptr);
    queue->wait();
  }
  std::printf("calls=%ld\n", mock_count("calls") - calls);
  device().openQueue()->launch(&module, kernel, {1, 1, 1}, nullptr);
  findDevice(target, 1).openQueue()->launch(&module, kernel, {1, 1, 1}, nullptr);
}

void cooperative() {
  auto queue = device().openQueue();
  for (long blocks : {5L, 1L << 40}) {
    Grid grid = queue->launch(&module, {"k", {"k.c", 1}, {32, 8, 1}, 1}, {blocks, 1, 1}, nullptr);
    std::printf("blocks=%ld\n", grid[0]);
  }
}

/// A kernel is placed where it ran, not where it was waited for.
/// Two threads launch one kernel, each with its own constants, of which only a part is in a buffer.
void constants() {
  static const mock_module module = {"k", [](long, void **arguments) {
                                       char wanted = *static_cast<char *>(arguments[0]);
                                       assert(mock_constants[17] == 0 && mock_constants[24] == 0);
                                       assert(mock_constants[18] == wanted &&
                                              mock_constants[23] == wanted);
                                     }};
  static const hmpprt_kernel kernel = {"k", {"k.c", 1}, {1, 1, 1}, 0, 1};
  auto drive = [](char value) {
    auto queue = device().openQueue();
    Memory memory = device().allocate(6, "w");
    Bytes values(6, value);
    queue->upload(memory.get(), values.data(), {values.size()});
    hmpprt_constant constant = {16, 12, static_cast<char *>(memory.get()) - 2, 2, 8};
    void *arguments[] = {&constant, &value};
    for (int round = 0; round < 500; ++round)
      queue->launch(&module, kernel, {1, 1, 1}, arguments);
    queue->wait();
  };
  std::jthread first(drive, 1);
  std::jthread second(drive, 2);
}

void timeline() {
  startTrace();
  auto queue = device().openQueue();
  Time before = now();
  queue->launch(&module, kernel, {1, 1, 1}, nullptr);
  queue->launch(&module, kernel, {1, 1, 1}, nullptr);
  Time launched = now();
  usleep(20000);
  Time waiting = now();
  std::vector<Interval> times = queue->wait();
  // The mock's kernels take 1 ms, and start at once. The anchor is as uncertain as the wait is
  // long.
  Time slack = now() - waiting + 1000;
  assert(times.size() == 2 && times[0].start >= before - 1000);
  assert(times[0].start <= launched + slack && times[1].start >= times[0].end - 1000);

  for (int launch = 0; launch < 3000; ++launch)
    queue->launch(&module, kernel, {1, 1, 1}, nullptr);
  std::printf("timed=%zu\n", queue->wait().size());
}

/// Whatever call fails, a transfer is right or throws, and nothing is left locked or in flight.
void faults() {
  auto queue = device().openQueue();
  Bytes host(40000);
  Pin pin = device().pin(&host[100], 30000);
  roundTrip(*queue, host.data(), 0, {39000});
  roundTrip(*queue, host.data(), 0, {1, {{1200, 3}, {2, 4000}}});
}

void ordinal() {
  std::printf("device %d of %d\n", device().ordinal, deviceCount(target));
}

void limit() {
  device().allocate(1024, "freed");
  Memory elsewhere = findDevice(target, 1).allocate(1024, "elsewhere");
  Memory most = device().allocate(1000, "most");
  device().allocate(25, "more");
}

void foreign() {
  Memory memory = findDevice(target, 1).allocate(8, "a");
  device().openQueue()->zero(memory.get(), 8);
}

void foreignArgument() {
  Memory memory = findDevice(target, 1).allocate(8, "a");
  void *address = memory.get();
  void *arguments[] = {nullptr, static_cast<void *>(&address)};
  hmpprt_emulator_kernel code = {"k", nullptr, 0b10};
  hmpprt_emulator_module kernels = {nullptr, &code, 1};
  device().openQueue()->launch(&kernels, kernel, {1, 1, 1}, arguments);
}

} // namespace

int main(int, char **argv) {
  const std::map<std::string, hmpprt_target> targets = {
      {"cuda", HMPPRT_CUDA}, {"cpu", HMPPRT_CPU}, {"emulator", HMPPRT_EMULATOR}};
  const std::map<std::string, void (*)()> cases = {{"layouts", layouts},
                                                   {"large", large},
                                                   {"sections", sections},
                                                   {"far", far},
                                                   {"pins", pins},
                                                   {"pool", pool},
                                                   {"launches", launches},
                                                   {"constants", constants},
                                                   {"timeline", timeline},
                                                   {"cooperative", cooperative},
                                                   {"faults", faults},
                                                   {"ordinal", ordinal},
                                                   {"limit", limit},
                                                   {"foreign", foreign},
                                                   {"foreign-argument", foreignArgument}};
  target = targets.at(argv[1]);
  try {
    cases.at(argv[2])();
    std::puts("ok");
  } catch (const DeviceError &error) {
    std::printf("threw: %s\n", error.what());
  }
  assert(mock_context_depth() == 0);
}
