// The runtime's own declarations of the driver agree with the toolkit's.
// REQUIRES: nvcc
// RUN: nvcc -std=c++20 -I %root/runtime -c %s -o %t.o

#include "cuda/Driver.h"

#include <cuda.h>
#include <string_view>
#include <type_traits>

namespace ours = hmpprt::cuda;
using namespace ours;

static_assert(sizeof(CUresult) == sizeof(ours::Result));
static_assert(CUDA_SUCCESS == ours::Success);
static_assert(CUDA_ERROR_STUB_LIBRARY == ours::ErrorStubLibrary);
static_assert(CUDA_ERROR_NO_DEVICE == ours::ErrorNoDevice);
static_assert(CU_STREAM_NON_BLOCKING == ours::StreamNonBlocking);

template <class Type>
using WithOurResult = std::conditional_t<std::is_same_v<Type, CUresult>, ours::Result, Type>;

template <class... Parameters>
ours::Checked<WithOurResult<Parameters>...> translate(CUresult (*)(Parameters...));

// Only drivers from 12.8 on have the second version of cuEventElapsedTime, and all have the first.
constexpr bool isSameSymbol(std::string_view theirs, std::string_view ours) {
  return theirs == ours || (theirs == "cuEventElapsedTime_v2" && ours == "cuEventElapsedTime");
}

#define QUOTE(symbol) #symbol
#define COMPARE(name, suffix, ...)                                                                 \
  static_assert(std::is_same_v<decltype(translate(&name)), ours::Checked<__VA_ARGS__>>, #name);    \
  static_assert(isSameSymbol(QUOTE(name), #name suffix), #name);
HMPPRT_CUDA_FUNCTIONS(COMPARE)
