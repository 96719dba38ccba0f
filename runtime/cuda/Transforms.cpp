#include "cuda/Transforms.h"

#include "cuda/Toolkit.h"

#include <algorithm>

namespace hmpprt::cuda {
namespace {

constexpr std::size_t MostPlans = 32;
constexpr int Forward = -1;
constexpr int Backward = 1;

/// `cufftType`, by precision and domain.
constexpr int Types[2][3] = {{0x29, 0x2a, 0x2c}, {0x69, 0x6a, 0x6c}};

/// The sizes of a call's arrays.
struct Sizes {
  explicit Sizes(const hmpprt_transform_call &call)
      : real(call.fftw->is_double ? sizeof(double) : sizeof(float)),
        rows(static_cast<long long>(call.extents[0]) * call.extents[1]), columns(call.extents[2]),
        complexColumns(call.domain == HMPPRT_COMPLEX_TO_COMPLEX ? columns : columns / 2 + 1),
        realPitch(call.input == call.output ? 2 * complexColumns : columns) {}

  std::size_t complexBytes() const { return rows * complexColumns * 2 * real; }
  std::size_t realBytes() const { return rows * realPitch * real; }

  std::size_t real; ///< Bytes.
  long long rows;
  long long columns;
  long long complexColumns;
  long long realPitch;
};

std::size_t aligned(std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  return (bytes + alignment - 1) / alignment * alignment;
}

/// FFTW ignores the imaginary parts that the transform of a real row cannot have, and cuFFT does
/// not.
void makeEndsReal(void *spectrum, const Sizes &sizes, Stream stream) {
  std::size_t pitch = sizes.complexColumns * 2 * sizes.real;
  auto clear = [&](std::size_t offset) {
    driver().cuMemsetD2D8Async(pointerTo(spectrum) + offset, pitch, 0, sizes.real, sizes.rows,
                               stream);
  };
  clear(sizes.real);
  if (sizes.columns % 2 == 0)
    clear(pitch - sizes.real);
}

} // namespace

struct Transforms::Functions {
  static const Functions &loaded() {
    static const auto *instance = new Functions;
    return *instance;
  }

  using Extents = long long *;

  ToolkitLibrary library{"cuFFT", "cufft", {12, 11, 10}};
  ToolkitFunction<int *> create{library, "cufftCreate"};
  ToolkitFunction<int> destroy{library, "cufftDestroy"};
  ToolkitFunction<int, int> setAutoAllocation{library, "cufftSetAutoAllocation"};
  ToolkitFunction<int, int, Extents, Extents, long long, long long, Extents, long long, long long,
                  int, long long, std::size_t *>
      makePlan{library, "cufftMakePlanMany64"};
  ToolkitFunction<int, Stream> setStream{library, "cufftSetStream"};
  ToolkitFunction<int, void *> setWorkArea{library, "cufftSetWorkArea"};
  /// These three go by precision.
  ToolkitFunction<int, void *, void *, int> complexToComplex[2] = {{library, "cufftExecC2C"},
                                                                   {library, "cufftExecZ2Z"}};
  ToolkitFunction<int, void *, void *> realToComplex[2] = {{library, "cufftExecR2C"},
                                                           {library, "cufftExecD2Z"}};
  ToolkitFunction<int, void *, void *> complexToReal[2] = {{library, "cufftExecC2R"},
                                                           {library, "cufftExecZ2D"}};
};

Transforms::Transforms(Stream stream) : functions(Functions::loaded()), stream(stream) {}

Transforms::~Transforms() {
  for (const Plan &plan : plans)
    functions.destroy.quietly(plan.handle);
}

/// A transform to real numbers takes the rows last, in a step of their own: only then can their
/// ends be made real.
std::vector<Transforms::Shape> Transforms::stepsOf(const hmpprt_transform_call &call) {
  const Sizes sizes(call);
  const bool isDouble = call.fftw->is_double;
  std::vector<long long> extents(call.extents, call.extents + 2);
  std::erase(extents, 1);
  if (call.domain != HMPPRT_COMPLEX_TO_REAL) {
    extents.push_back(sizes.columns);
    return {{call.domain, isDouble, extents}};
  }
  std::vector<Shape> steps;
  if (!extents.empty())
    steps.push_back({HMPPRT_COMPLEX_TO_COMPLEX, isDouble, extents, sizes.complexColumns,
                     sizes.complexColumns, 1, 1});
  steps.push_back({call.domain,
                   isDouble,
                   {sizes.columns},
                   sizes.rows,
                   1,
                   sizes.complexColumns,
                   sizes.realPitch});
  return steps;
}

const Transforms::Plan &Transforms::planFor(const Shape &shape) {
  if (auto found = std::ranges::find(plans, shape, &Plan::shape); found != plans.end()) {
    plans.splice(plans.begin(), plans, found);
    return plans.front();
  }
  if (plans.size() == MostPlans) {
    driver().cuStreamSynchronize(stream);
    functions.destroy.quietly(plans.back().handle);
    plans.pop_back();
  }
  Plan plan{shape};
  std::vector<long long> extents = shape.extents;
  std::vector<long long> inputExtents = shape.extents;
  if (shape.domain == HMPPRT_COMPLEX_TO_REAL)
    inputExtents.back() = shape.inputDistance;
  const bool isDense = shape.stride == 0;
  functions.create(&plan.handle);
  try {
    // All plans share the run's scratch memory.
    functions.setAutoAllocation(plan.handle, 0);
    functions.makePlan(plan.handle, static_cast<int>(extents.size()), extents.data(),
                       isDense ? nullptr : inputExtents.data(), isDense ? 1 : shape.stride,
                       shape.inputDistance, isDense ? nullptr : extents.data(),
                       isDense ? 1 : shape.stride, shape.outputDistance,
                       Types[shape.isDouble][shape.domain], shape.count, &plan.workBytes);
    functions.setStream(plan.handle, stream);
  } catch (const DeviceError &) {
    functions.destroy.quietly(plan.handle);
    throw;
  }
  return plans.emplace_front(std::move(plan));
}

void Transforms::execute(const Plan &plan, void *input, void *output, int sign, void *work) const {
  const Shape &shape = plan.shape;
  functions.setWorkArea(plan.handle, work);
  if (shape.domain == HMPPRT_COMPLEX_TO_COMPLEX)
    functions.complexToComplex[shape.isDouble](plan.handle, input, output, sign);
  else if (shape.domain == HMPPRT_REAL_TO_COMPLEX)
    functions.realToComplex[shape.isDouble](plan.handle, input, output);
  else
    functions.complexToReal[shape.isDouble](plan.handle, input, output);
}

void Transforms::transform(const hmpprt_transform_call &call, const Libraries::Scratch &scratch) {
  const Sizes sizes(call);
  std::vector<const Plan *> steps;
  std::size_t workBytes = 1;
  for (const Shape &shape : stepsOf(call)) {
    steps.push_back(&planFor(shape));
    workBytes = std::max(workBytes, steps.back()->workBytes);
  }
  workBytes = aligned(workBytes);

  // cuFFT gets a copy of an array that is not aligned for complex numbers, or that it would spoil.
  auto isMisaligned = [&](const void *array) { return pointerTo(array) % (2 * sizes.real) != 0; };
  const bool isInPlace = call.input == call.output;
  const bool makesReal = call.domain == HMPPRT_COMPLEX_TO_REAL;
  const bool copiesInput =
      isMisaligned(call.input) || (makesReal && call.keeps_input && !isInPlace);
  const bool copiesOutput = isMisaligned(call.output);
  const std::size_t inputBytes =
      call.domain == HMPPRT_REAL_TO_COMPLEX ? sizes.realBytes() : sizes.complexBytes();
  const std::size_t outputBytes = makesReal ? sizes.realBytes() : sizes.complexBytes();
  const std::size_t outputOffset =
      workBytes + (copiesInput && !isInPlace ? aligned(inputBytes) : 0);
  auto *work = static_cast<char *>(scratch(outputOffset + (copiesOutput ? outputBytes : 0)));
  void *input = copiesInput ? work + workBytes : call.input;
  void *output = copiesOutput ? work + outputOffset : call.output;

  if (copiesInput)
    driver().cuMemcpyDtoDAsync(pointerTo(input), pointerTo(call.input), inputBytes, stream);
  if (steps.size() > 1)
    execute(*steps.front(), input, input, Backward, work);
  if (makesReal)
    makeEndsReal(input, sizes, stream);
  execute(*steps.back(), input, output, call.sign == Forward ? Forward : Backward, work);
  if (copiesOutput)
    driver().cuMemcpyDtoDAsync(pointerTo(call.output), pointerTo(output), outputBytes, stream);
}

} // namespace hmpprt::cuda
