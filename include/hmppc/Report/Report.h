#pragma once

#include "hmppc/Report/Resources.h"
#include "hmppc/Schedule/Schedule.h"
#include "hmppc/Support/Diagnostics.h"

/// The page of `--report`.
namespace hmppc::report {

struct Kernel {
  std::string name;
  std::string text;
  std::shared_ptr<const ir::Function> function;
  ir::Function entry; ///< One that launches it.
  std::optional<Resources> resources;
};

struct Codelet {
  std::string subject;
  Location location;
  std::vector<Remark> remarks;
  std::optional<schedule::Schedule> schedule; ///< Of the GPU whose kernels these are.
  std::vector<Kernel> kernels;
};

/// For each parameter: an integer's value, or the bytes that the call touches of an array.
using Arguments = std::vector<std::optional<double>>;

struct Event {
  std::string name;
  std::string category;
  std::string device;
  std::string file; ///< Of a kernel, whose name another file may have too.
  int64_t card = 0;
  double start = 0; ///< In microseconds; so is the next.
  double duration = 0;
  double bytes = 0;
  Arguments arguments;
};

/// The most that a card does in a second, by its clocks.
struct Ceilings {
  std::string device;
  int64_t card = 0;
  std::string name;
  double bytes = 0;
  double singleOperations = 0;
  double doubleOperations = 0;
};

struct Profile {
  std::vector<Event> events; ///< By their starts.
  std::vector<Ceilings> cards;
};

/// Reads what `HMPP_PROFILE` has written. Nothing after an error.
std::optional<Profile> parseProfile(const std::string &path, llvm::StringRef text,
                                    Diagnostics &diagnostics);

/// It has no script, and asks for no other file.
std::string writePage(const std::vector<Codelet> &codelets, const std::optional<Profile> &profile);

} // namespace hmppc::report
