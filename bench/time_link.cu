// Times what plain CUDA makes of the work of time_transfers.c and time_callsite.c. Arguments: MiB,
// launches in each timed run.
extern "C" {
#include "measure.h"
}
#include "sections.h"

#include <cstdio>
#include <string>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    fail("CUDA: %s", cudaGetErrorString(status));
}

template <class Work> void measure(const std::string &name, Work work) {
  auto run = [](const void *each) {
    (*static_cast<const Work *>(each))();
    check(cudaDeviceSynchronize());
  };
  print_median(name.c_str(), run, &work);
}

void measureWhole(const std::string &name, void *host, void *device, size_t bytes) {
  measure(name + " up", [=] { check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice)); });
  measure(name + " down", [=] { check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost)); });
}

/// A section with a step covers whole rows, and so is one column of a narrower array.
void measureSection(const section &part, float *host, float *device, long allRows) {
  size_t pitch = sizeof(float) * (part.step == 1 ? COLUMNS : part.step);
  size_t width = sizeof(float) * (part.step == 1 ? part.last - part.first + 1 : 1);
  size_t rows = rows_of(&part, allRows) * COLUMNS * sizeof(float) / pitch;
  auto copy = [=](float *to, float *from, cudaMemcpyKind kind) {
    check(cudaMemcpy2D(to + part.first, pitch, from + part.first, pitch, width, rows, kind));
  };
  std::string name = part.name;
  std::printf("%s bytes\t%zu\n", part.name, width * rows);
  measure(name + " up", [=] { copy(device, host, cudaMemcpyHostToDevice); });
  measure(name + " down", [=] { copy(host, device, cudaMemcpyDeviceToHost); });
}

__global__ void count(unsigned *counts) {
  counts[threadIdx.x] += threadIdx.x;
}

cudaStream_t makeStream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

template <class Element> Element *onDevice(size_t bytes) {
  Element *device = nullptr;
  check(cudaMalloc(&device, bytes));
  return device;
}

void *pinned(size_t bytes) {
  void *host = nullptr;
  check(cudaMallocHost(&host, bytes));
  return host;
}

} // namespace

int main(int argc, char **argv) {
  long rows = positive_argument(argc, argv, 1) * ROWS_PER_MIB;
  long launches = positive_argument(argc, argv, 2);
  size_t bytes = rows * COLUMNS * sizeof(float);
  cudaDeviceProp card;
  check(cudaGetDeviceProperties(&card, 0));
  std::printf("card\t%s\n", card.name);

  float *pageable = random_floats(rows * COLUMNS, 1);
  float *device = onDevice<float>(bytes);
  measureWhole("pageable", pageable, device, bytes);
  for (const section &part : sections)
    measureSection(part, pageable, device, rows);

  void *in = pinned(bytes);
  check(cudaMemcpy(in, device, bytes, cudaMemcpyDeviceToHost));
  measureWhole("pinned", in, device, bytes);

  void *out = pinned(bytes);
  float *other = onDevice<float>(bytes);
  check(cudaMemcpy(other, device, bytes, cudaMemcpyDeviceToDevice));
  cudaStream_t first = makeStream();
  cudaStream_t second = makeStream();
  measure("both ways", [=] {
    check(cudaMemcpyAsync(device, in, bytes, cudaMemcpyHostToDevice, first));
    check(cudaMemcpyAsync(out, other, bytes, cudaMemcpyDeviceToHost, second));
  });

  measure("launches", [=] {
    for (long launch = 0; launch < launches; launch++) {
      count<<<1, 128, 0, first>>>(reinterpret_cast<unsigned *>(device));
      check(cudaStreamSynchronize(first));
    }
    check(cudaGetLastError());
  });
}
