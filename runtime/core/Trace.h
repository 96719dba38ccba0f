#pragma once

#include "core/Report.h"

#include <cstdint>

namespace hmpprt {

/// Nanoseconds on the host's steady clock.
using Time = std::int64_t;

Time now();

struct Interval {
  Time start = 0;
  Time end = 0;
};

enum class Activity { Kernel, Upload, Download, Host };

struct Event {
  Activity activity;
  const char *name; ///< Of a kernel, an argument or a function.
  hmpprt_target device;
  Position position;
  Interval time;
  std::uint64_t amount; ///< Bytes of a transfer, else threads.
  int card = 0;
  /// Of a kernel's call, in JSON: each integer's value, and the bytes touched of each array.
  std::string arguments;
};

class Device;

/// Opens the profile. Must precede the first event.
void startTrace();

/// Whether anyone reads events, so that kernels are worth timing.
bool isTracing();

void record(const Event &event);

/// So that the profile has its ceilings.
void recordDevice(const Device &device);

/// A line for `HMPP_LOG` alone.
void log(Position position, std::string_view message);

/// Completes the profile and prints the log's summary. Later events are dropped.
void finishTrace();

} // namespace hmpprt
