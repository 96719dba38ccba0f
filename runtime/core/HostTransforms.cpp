#include "core/HostTransforms.h"

#include "core/Device.h"

#include <cstdint>
#include <mutex>

namespace hmpprt {
namespace {

constexpr unsigned PreserveInput = 1U << 4;
/// FFTW's other ways of planning overwrite the arrays, and may choose anew on each run.
constexpr unsigned Estimate = 1U << 6;
constexpr std::size_t MostPlans = 64;

/// Of FFTW's functions, only those that execute may run in several threads.
std::mutex plannerMutex;

template <class Result, class... Parameters>
Result invoke(hmpprt_function *function, Parameters... arguments) {
  return reinterpret_cast<Result (*)(Parameters...)>(function)(arguments...);
}

int misalignmentOf(const void *address) {
  constexpr std::uintptr_t widestVector = 64;
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % widestVector);
}

} // namespace

void HostTransforms::Destroyer::operator()(void *plan) const {
  std::lock_guard lock(plannerMutex);
  invoke<void>(destroy, plan);
}

HostTransforms::Plan HostTransforms::makePlan(const hmpprt_transform_call &call) {
  const int *extents = call.extents;
  int rank = 3;
  for (; rank > 1 && *extents == 1; --rank)
    ++extents;
  unsigned flags = Estimate | (call.keeps_input && call.input != call.output ? PreserveInput : 0);
  hmpprt_function *planner = call.fftw->plan[call.domain];
  std::lock_guard lock(plannerMutex);
  void *plan =
      call.domain == HMPPRT_COMPLEX_TO_COMPLEX
          ? invoke<void *>(planner, rank, extents, call.input, call.output, call.sign, flags)
          : invoke<void *>(planner, rank, extents, call.input, call.output, flags);
  if (!plan)
    throw DeviceError("FFTW has no plan for this transform");
  return {plan, {call.fftw->destroy}};
}

void HostTransforms::transform(const hmpprt_transform_call &call) {
  const std::array<int, 10> key = {call.fftw->is_double,
                                   call.domain,
                                   call.extents[0],
                                   call.extents[1],
                                   call.extents[2],
                                   call.sign,
                                   call.keeps_input,
                                   call.input == call.output,
                                   misalignmentOf(call.input),
                                   misalignmentOf(call.output)};
  if (!plans.contains(key)) {
    if (plans.size() == MostPlans)
      plans.clear();
    plans.emplace(key, makePlan(call));
  }
  invoke<void>(call.fftw->execute[call.domain], plans.at(key).get(), call.input, call.output);
}

} // namespace hmpprt
