#pragma once

#include "core/Libraries.h"
#include "cuda/Driver.h"

#include <list>
#include <vector>

namespace hmpprt::cuda {

/// cuFFT on one stream, with FFTW's meaning. Callers are in the stream's context.
class Transforms {
public:
  explicit Transforms(Stream stream);
  Transforms(const Transforms &) = delete;
  Transforms &operator=(const Transforms &) = delete;
  ~Transforms();

  void transform(const hmpprt_transform_call &call, const Libraries::Scratch &scratch);

private:
  struct Functions;

  /// What cuFFT is asked to plan.
  struct Shape {
    hmpprt_domain domain;
    bool isDouble;
    std::vector<long long> extents;
    /// Of a batch. With no stride there is one transform, whose arrays are dense.
    long long count = 1;
    long long stride = 0;
    long long inputDistance = 0;
    long long outputDistance = 0;

    bool operator==(const Shape &) const = default;
  };

  struct Plan {
    Shape shape;
    int handle = 0;
    std::size_t workBytes = 0;
  };

  static std::vector<Shape> stepsOf(const hmpprt_transform_call &call);
  const Plan &planFor(const Shape &shape);
  void execute(const Plan &plan, void *input, void *output, int sign, void *work) const;

  const Functions &functions;
  Stream stream;
  std::list<Plan> plans; ///< The last to be used comes first.
};

} // namespace hmpprt::cuda
