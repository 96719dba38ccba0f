#include "core/Trace.h"

#include "core/Device.h"
#include "core/Settings.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <mutex>
#include <unistd.h>

namespace hmpprt {
namespace {

constexpr std::array ActivityNames = {"kernel", "upload", "download", "host"};
constexpr std::size_t ProfileChunkBytes = 1 << 16;

const char *nameOf(Activity activity) {
  return ActivityNames[static_cast<int>(activity)];
}

bool isTransfer(Activity activity) {
  return activity == Activity::Upload || activity == Activity::Download;
}

std::string microseconds(Time time) {
  time = std::max<Time>(time, 0);
  return text(time / 1000, ".", text(1000 + time % 1000).substr(1));
}

/// In the whole MPI job, as its launcher tells.
std::string worldRank() {
  for (const char *name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"})
    if (const char *value = std::getenv(name))
      return text(std::strtoul(value, nullptr, 10));
  return "0";
}

/// `%r` is the rank. Without it, rank 2 turns `p.json` into `p.2.json`.
std::string pathForRank(std::string path) {
  std::string rank = worldRank();
  if (path.empty() || (rank == "0" && path.find("%r") == std::string::npos))
    return path;
  if (path.find("%r") == std::string::npos)
    path.insert(path.ends_with(".json") ? path.rfind('.') : path.size(), ".%r");
  for (auto place = path.find("%r"); place != std::string::npos; place = path.find("%r"))
    path.replace(place, 2, rank);
  return path;
}

/// As a JSON string's contents. A region is named after its file.
std::string escaped(std::string_view name) {
  std::string result;
  for (unsigned char letter : name) {
    if (letter == '"' || letter == '\\')
      result += '\\';
    result += static_cast<char>(std::max<unsigned char>(letter, ' '));
  }
  return result;
}

class Trace {
public:
  Trace() {
    if (path.empty())
      return;
    profile = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (profile < 0)
      stop({}, text("cannot write HMPP_PROFILE '", path, "': ", std::strerror(errno)));
    unwritten = "{\"traceEvents\": [";
  }

  void record(const Event &event) {
    std::lock_guard lock(mutex);
    if (isFinished)
      return;
    if (settings().isLogging)
      addToLog(event);
    if (profile >= 0)
      addToProfile(event);
  }

  void recordDevice(const Device &device) {
    const std::optional<Ceilings> most = path.empty() ? std::nullopt : device.ceilings();
    if (!most)
      return;
    std::lock_guard lock(mutex);
    ceilings +=
        text(ceilings.empty() ? "\n" : ",\n", R"({"device": ")", hmpprt::nameOf(device.target),
             R"(", "card": )", device.ordinal, R"(, "name": ")", escaped(device.model),
             R"(", "bytes": )", most->bytes, R"(, "fp32": )", most->singleOperations,
             R"(, "fp64": )", most->doubleOperations, "}");
  }

  void finish() {
    std::lock_guard lock(mutex);
    if (isFinished || getpid() != process)
      return;
    isFinished = true;
    if (settings().isLogging)
      printSummary();
    if (!ceilings.empty())
      unwritten += "\n], \"ceilings\": [" + ceilings;
    unwritten += "\n]}\n";
    flush();
  }

private:
  struct Total {
    std::uint64_t events = 0;
    std::uint64_t amount = 0;
    Time time = 0;
  };

  void addToLog(const Event &event) {
    Time duration = event.time.end - event.time.start;
    print(event.position,
          text(nameOf(event.activity), " ", event.name, " on ", hmpprt::nameOf(event.device), ": ",
               event.amount, isTransfer(event.activity) ? " bytes, " : " threads, ",
               microseconds(duration), " us"));
    Total &total = totals[static_cast<int>(event.activity)];
    ++total.events;
    total.amount += event.amount;
    total.time += duration;
  }

  void printSummary() const {
    for (Activity activity :
         {Activity::Kernel, Activity::Upload, Activity::Download, Activity::Host}) {
      const Total &total = totals[static_cast<int>(activity)];
      std::string bytes = isTransfer(activity) ? text(total.amount, " bytes, ") : "";
      print({}, text("total ", nameOf(activity), ": ", total.events, " times, ", bytes,
                     microseconds(total.time), " us"));
    }
  }

  void addToProfile(const Event &event) {
    static thread_local const pid_t thread = gettid();
    unwritten += text(
        separator, R"({"name": ")", escaped(event.name), R"(", "cat": ")", nameOf(event.activity),
        R"(", "ph": "X", "ts": )", microseconds(event.time.start - origin), R"(, "dur": )",
        microseconds(event.time.end - event.time.start), R"(, "pid": )", process, R"(, "tid": )",
        thread, R"(, "args": {"device": ")", hmpprt::nameOf(event.device), R"(", "card": )",
        event.card, isTransfer(event.activity) ? R"(, "bytes": )" : R"(, "threads": )",
        event.amount,
        event.arguments.empty()
            ? ""
            : text(R"(, "file": ")", escaped(event.position.file), R"(", "arguments": )"),
        event.arguments, "}}");
    separator = ",\n";
    if (unwritten.size() >= ProfileChunkBytes)
      flush();
  }

  // Not stdio, whose buffer a forked child would write a second time.
  void flush() {
    std::string_view rest = getpid() == process ? unwritten : std::string_view();
    while (profile >= 0 && !rest.empty()) {
      ssize_t written = write(profile, rest.data(), rest.size());
      if (written >= 0) {
        rest.remove_prefix(written);
      } else if (errno != EINTR) {
        warn({}, text("HMPP_PROFILE '", path, "' is incomplete: ", std::strerror(errno)));
        close(profile);
        profile = -1;
      }
    }
    unwritten.clear();
  }

  const std::string path = pathForRank(settings().profilePath);
  const Time origin = now();
  const pid_t process = getpid();
  std::mutex mutex;
  bool isFinished = false;
  std::array<Total, ActivityNames.size()> totals;
  int profile = -1;
  std::string unwritten;
  std::string ceilings;
  const char *separator = "\n";
};

std::atomic<Trace *> activeTrace;

} // namespace

Time now() {
  auto time = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(time).count();
}

void startTrace() {
  if (settings().isLogging || !settings().profilePath.empty())
    activeTrace = new Trace;
}

bool isTracing() {
  return activeTrace != nullptr;
}

void record(const Event &event) {
  if (Trace *trace = activeTrace)
    trace->record(event);
}

void recordDevice(const Device &device) {
  if (Trace *trace = activeTrace)
    trace->recordDevice(device);
}

void log(Position position, std::string_view message) {
  if (settings().isLogging)
    print(position, message);
}

void finishTrace() {
  if (Trace *trace = activeTrace)
    trace->finish();
}

} // namespace hmpprt
