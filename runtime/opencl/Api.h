#pragma once

#include "core/Device.h"

#include <cstdint>

// The little of OpenCL 1.2 that the runtime uses, so that it builds with no headers. A test
// compares it with CL/cl.h.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;
struct _cl_mem;
struct _cl_platform_id;
struct _cl_program;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace hmpprt::opencl {

using Status = std::int32_t;
using Count = std::uint32_t;
using Query = std::uint32_t;
using Flags = std::uint64_t;
using Size = std::size_t;
using CommandQueue = _cl_command_queue *;
using Context = _cl_context *;
using DeviceId = _cl_device_id *;
using EventId = _cl_event *;
using Kernel = _cl_kernel *;
using Mem = _cl_mem *;
using PlatformId = _cl_platform_id *;
using Program = _cl_program *;

/// X(type, ours, theirs, value)
#define HMPPRT_OPENCL_CONSTANTS(X)                                                                 \
  X(Status, Success, CL_SUCCESS, 0)                                                                \
  X(Status, AllocationFailure, CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                               \
  X(Status, OutOfResources, CL_OUT_OF_RESOURCES, -5)                                               \
  X(Status, OutOfHostMemory, CL_OUT_OF_HOST_MEMORY, -6)                                            \
  X(Status, InvalidBufferSize, CL_INVALID_BUFFER_SIZE, -61)                                        \
  X(Flags, AnyDevice, CL_DEVICE_TYPE_ALL, 0xFFFFFFFF)                                              \
  X(Flags, GpuDevice, CL_DEVICE_TYPE_GPU, 4)                                                       \
  X(Flags, KeepsSubnormals, CL_FP_DENORM, 1)                                                       \
  X(Flags, RoundsCorrectly, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128)                              \
  X(Flags, QueueProfiling, CL_QUEUE_PROFILING_ENABLE, 2)                                           \
  X(Flags, ReadWrite, CL_MEM_READ_WRITE, 1)                                                        \
  X(Query, DeviceGroupThreads, CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                              \
  X(Query, DeviceAddressBits, CL_DEVICE_ADDRESS_BITS, 0x100D)                                      \
  X(Query, DeviceFloatConfig, CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)                                  \
  X(Query, DeviceGlobalBytes, CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                   \
  X(Query, DeviceLocalBytes, CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                     \
  X(Query, DeviceName, CL_DEVICE_NAME, 0x102B)                                                     \
  X(Query, DriverVersion, CL_DRIVER_VERSION, 0x102D)                                               \
  X(Query, DeviceVersion, CL_DEVICE_VERSION, 0x102F)                                               \
  X(Query, ProgramBinarySizes, CL_PROGRAM_BINARY_SIZES, 0x1165)                                    \
  X(Query, ProgramBinaries, CL_PROGRAM_BINARIES, 0x1166)                                           \
  X(Query, ProgramBuildLog, CL_PROGRAM_BUILD_LOG, 0x1183)                                          \
  X(Query, KernelLocalBytes, CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)                                     \
  X(Query, TimeQueued, CL_PROFILING_COMMAND_QUEUED, 0x1280)                                        \
  X(Query, TimeStarted, CL_PROFILING_COMMAND_START, 0x1282)                                        \
  X(Query, TimeEnded, CL_PROFILING_COMMAND_END, 0x1283)

#define HMPPRT_DEFINE(type, ours, theirs, value) constexpr type ours = value;
HMPPRT_OPENCL_CONSTANTS(HMPPRT_DEFINE)
#undef HMPPRT_DEFINE

#define HMPPRT_EVENTS Count, const EventId *, EventId *
#define HMPPRT_ANSWER Query, Size, void *, Size *
#define HMPPRT_RECTANGLE                                                                           \
  CommandQueue, Mem, Count, const Size *, const Size *, const Size *, Size, Size, Size, Size

/// X(result, name, parameters...)
#define HMPPRT_OPENCL_FUNCTIONS(X)                                                                 \
  X(Status, clGetPlatformIDs, Count, PlatformId *, Count *)                                        \
  X(Status, clGetDeviceIDs, PlatformId, Flags, Count, DeviceId *, Count *)                         \
  X(Status, clGetDeviceInfo, DeviceId, HMPPRT_ANSWER)                                              \
  X(Context, clCreateContext, const std::intptr_t *, Count, const DeviceId *,                      \
    void (*)(const char *, const void *, Size, void *), void *, Status *)                          \
  X(Status, clReleaseContext, Context)                                                             \
  X(CommandQueue, clCreateCommandQueue, Context, DeviceId, Flags, Status *)                        \
  X(Status, clReleaseCommandQueue, CommandQueue)                                                   \
  X(Mem, clCreateBuffer, Context, Flags, Size, void *, Status *)                                   \
  X(Status, clReleaseMemObject, Mem)                                                               \
  X(Program, clCreateProgramWithSource, Context, Count, const char **, const Size *, Status *)     \
  X(Program, clCreateProgramWithBinary, Context, Count, const DeviceId *, const Size *,            \
    const unsigned char **, Status *, Status *)                                                    \
  X(Status, clBuildProgram, Program, Count, const DeviceId *, const char *,                        \
    void (*)(Program, void *), void *)                                                             \
  X(Status, clGetProgramInfo, Program, HMPPRT_ANSWER)                                              \
  X(Status, clGetProgramBuildInfo, Program, DeviceId, HMPPRT_ANSWER)                               \
  X(Status, clReleaseProgram, Program)                                                             \
  X(Kernel, clCreateKernel, Program, const char *, Status *)                                       \
  X(Status, clGetKernelWorkGroupInfo, Kernel, DeviceId, HMPPRT_ANSWER)                             \
  X(Status, clSetKernelArg, Kernel, Count, Size, const void *)                                     \
  X(Status, clEnqueueNDRangeKernel, CommandQueue, Kernel, Count, const Size *, const Size *,       \
    const Size *, HMPPRT_EVENTS)                                                                   \
  X(Status, clReleaseKernel, Kernel)                                                               \
  X(Status, clEnqueueWriteBuffer, CommandQueue, Mem, Count, Size, Size, const void *,              \
    HMPPRT_EVENTS)                                                                                 \
  X(Status, clEnqueueReadBuffer, CommandQueue, Mem, Count, Size, Size, void *, HMPPRT_EVENTS)      \
  X(Status, clEnqueueWriteBufferRect, HMPPRT_RECTANGLE, const void *, HMPPRT_EVENTS)               \
  X(Status, clEnqueueReadBufferRect, HMPPRT_RECTANGLE, void *, HMPPRT_EVENTS)                      \
  X(Status, clEnqueueCopyBuffer, CommandQueue, Mem, Mem, Size, Size, Size, HMPPRT_EVENTS)          \
  X(Status, clEnqueueFillBuffer, CommandQueue, Mem, const void *, Size, Size, Size, HMPPRT_EVENTS) \
  X(Status, clEnqueueMarkerWithWaitList, CommandQueue, HMPPRT_EVENTS)                              \
  X(Status, clEnqueueBarrierWithWaitList, CommandQueue, HMPPRT_EVENTS)                             \
  X(Status, clGetEventProfilingInfo, EventId, HMPPRT_ANSWER)                                       \
  X(Status, clWaitForEvents, Count, const EventId *)                                               \
  X(Status, clReleaseEvent, EventId)                                                               \
  X(Status, clFlush, CommandQueue)                                                                 \
  X(Status, clFinish, CommandQueue)

/// Throws `DeviceError` unless the call succeeded.
void check(Status status, const char *function);

/// An entry point whose every call is checked.
template <class Result, class... Parameters> struct Checked {
  const char *name;
  Result (*unchecked)(Parameters...) = nullptr;

  /// A function that makes an object is called without its last argument, the status.
  template <class... Arguments> auto operator()(Arguments... arguments) const {
    if constexpr (std::is_same_v<Result, Status>) {
      check(unchecked(arguments...), name);
    } else {
      Status status = Success;
      Result made = unchecked(arguments..., &status);
      check(status, name);
      return made;
    }
  }
};

struct Api {
#define HMPPRT_DECLARE(result, name, ...) Checked<result, __VA_ARGS__> name{#name};
  HMPPRT_OPENCL_FUNCTIONS(HMPPRT_DECLARE)
#undef HMPPRT_DECLARE
};

/// The entry points of the ICD loader. Throws if the machine has none.
const Api &api();

/// The answer to a query. `subject` is what the function takes before the answer's size.
template <class Value, class Function, class... Subject>
Value ask(const Function &function, Subject... subject) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    Size bytes = 0;
    function(subject..., Size{0}, nullptr, &bytes);
    value.resize(bytes);
    function(subject..., bytes, value.data(), nullptr);
    return value.substr(0, value.find('\0'));
  } else {
    function(subject..., sizeof value, &value, nullptr);
    return value;
  }
}

struct Releaser {
  void operator()(CommandQueue queue) const { release(&Api::clReleaseCommandQueue, queue); }
  void operator()(Context context) const { release(&Api::clReleaseContext, context); }
  void operator()(EventId event) const { release(&Api::clReleaseEvent, event); }
  void operator()(Kernel kernel) const { release(&Api::clReleaseKernel, kernel); }
  void operator()(Mem buffer) const { release(&Api::clReleaseMemObject, buffer); }
  void operator()(Program program) const { release(&Api::clReleaseProgram, program); }

  template <class Function, class Object>
  static void release(Function Api::*function, Object object) {
    (api().*function).unchecked(object);
  }
};

template <class Object> using Owned = std::unique_ptr<std::remove_pointer_t<Object>, Releaser>;

} // namespace hmpprt::opencl
