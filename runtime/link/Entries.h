#pragma once

// Every executable and shared library with directives holds a copy of the runtime, yet a process
// must have one registry. So the C functions that programs call only forward, to the first copy in
// the process. The build puts this file before every source of the runtime proper, whose
// definitions of those functions thereby get names of their own.

/// X(result, name, parameters, arguments). A test compares the list with the headers.
#define HMPPRT_ENTRIES(X)                                                                          \
  X(void, hmpprt_register, (const hmpprt_codelet *codelet), (codelet))                             \
  X(void, hmpprt_register_group, (const hmpprt_group *group), (group))                             \
  X(int, hmpprt_callsite, (const hmpprt_directive *directive, void *const *values, void *result),  \
    (directive, values, result))                                                                   \
  X(hmpprt_host_run *, hmpprt_region, (const hmpprt_directive *directive, void *const *values),    \
    (directive, values))                                                                           \
  X(void, hmpprt_end_region, (hmpprt_host_run * run), (run))                                       \
  X(void, hmpprt_acquire, (const hmpprt_directive *directive), (directive))                        \
  X(void, hmpprt_allocate, (const hmpprt_directive *directive), (directive))                       \
  X(void, hmpprt_free, (const hmpprt_directive *directive), (directive))                           \
  X(void, hmpprt_release, (const hmpprt_directive *directive), (directive))                        \
  X(void, hmpprt_advancedload, (const hmpprt_directive *directive), (directive))                   \
  X(void, hmpprt_delegatedstore, (const hmpprt_directive *directive), (directive))                 \
  X(void, hmpprt_synchronize, (const hmpprt_directive *directive), (directive))                    \
  X(void, hmpprt_begin_quiet, (), ())                                                              \
  X(void *, hmpprt_address_of, (const hmpprt_object *object), (object))                            \
  X(void, hmpprt_arm, (const hmpprt_directive *callsite, int count, const hmpprt_actual *actuals), \
    (callsite, count, actuals))                                                                    \
  X(int, hmpprt_is_wanted, (const hmpprt_codelet *codelet), (codelet))                             \
  X(int, hmpprt_enter, (const hmpprt_directive *own, const hmpprt_object *objects),                \
    (own, objects))                                                                                \
  X(void, hmpprt_disarm, (), ())                                                                   \
  X(void, hmpprt_launch,                                                                           \
    (hmpprt_run * run, const hmpprt_kernel *kernel, long x, long y, long z, void **arguments),     \
    (run, kernel, x, y, z, arguments))                                                             \
  X(void *, hmpprt_scratch, (hmpprt_run * run, int slot, long bytes), (run, slot, bytes))          \
  X(int, hmpprt_fetch, (hmpprt_run * run, void *host, const void *device, long bytes),             \
    (run, host, device, bytes))                                                                    \
  X(long, hmpprt_buffer_start, (hmpprt_run * run, int parameter), (run, parameter))                \
  X(long, hmpprt_buffer_bytes, (hmpprt_run * run, int parameter), (run, parameter))                \
  X(void, hmpprt_begin_threaded, (hmpprt_run * run, const hmpprt_kernel *kernel, long iterations), \
    (run, kernel, iterations))                                                                     \
  X(void, hmpprt_end_threaded, (hmpprt_run * run), (run))                                          \
  X(int, hmpprt_open_libraries, (hmpprt_run * run, int libraries), (run, libraries))               \
  X(void *, hmpprt_on_host, (hmpprt_run * run, const void *address, int is_written),               \
    (run, address, is_written))                                                                    \
  X(hmpprt_call_place, hmpprt_begin_call,                                                          \
    (hmpprt_run * run, const hmpprt_kernel *site, hmpprt_library library), (run, site, library))   \
  X(void, hmpprt_end_call, (hmpprt_run * run, void *result, const void *value, long bytes),        \
    (run, result, value, bytes))                                                                   \
  X(void, hmpprt_blas, (hmpprt_run * run, const hmpprt_blas_call *call), (run, call))              \
  X(void, hmpprt_transform, (hmpprt_run * run, const hmpprt_transform_call *call), (run, call))    \
  X(hmpp_buffer, hmpp_argument_buffer,                                                             \
    (const char *group, const char *label, const char *argument), (group, label, argument))        \
  X(hmpp_buffer, hmpp_resident_buffer, (const char *group, const char *variable),                  \
    (group, variable))                                                                             \
  X(hmpp_buffer, hmpp_mirror_buffer, (const void *host), (host))                                   \
  X(const char *, hmpp_target, (const char *group, const char *label), (group, label))             \
  X(int, hmpp_device_count, (const char *target), (target))

#ifndef HMPPRT_FORWARDS
#define HMPPRT_PRAGMA(words) _Pragma(#words)
#define HMPPRT_RENAME(result, name, ...) HMPPRT_PRAGMA(redefine_extname name own_##name)
HMPPRT_ENTRIES(HMPPRT_RENAME)
#endif
