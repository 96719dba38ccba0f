#pragma once

#include "hmppc/Support/Diagnostics.h"

#include <set>

/// Where directives could stand in a file, for `--suggest`.
namespace hmppc::frontend {

/// The start of a statement or of a definition.
struct Spot {
  Location location;
  size_t offset = 0;  ///< Of the byte before which a directive goes.
  Location insertion; ///< The same place.
};

struct LoopSite {
  Spot spot;
  std::vector<LoopSite> inner;
  std::set<std::string> callees; ///< All that it may reach.
};

struct FunctionSite {
  std::string name;
  Spot spot;
  std::vector<LoopSite> loops; ///< The outermost, but for those in regions.
  std::set<std::string> callees;
  /// The statements that call it. None unless it may be a codelet, and each call can be a callsite.
  std::vector<Spot> calls;
};

/// The functions of a C or C++ file that have loops, and are not offloaded yet. Nothing after an
/// error.
std::optional<std::vector<FunctionSite>> surveyC(const std::string &path,
                                                 const std::vector<std::string> &compilerArguments,
                                                 Diagnostics &diagnostics);

} // namespace hmppc::frontend
