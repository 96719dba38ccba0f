#pragma once

#include "Tree.h"

/// All that is asked of flang.
namespace hmppc::fortran {

/// The lines of one module, the last included.
struct ModuleLines {
  std::string name;
  unsigned first = 0;
  unsigned last = 0;
};

struct Contents {
  std::vector<ModuleLines> modules;
  std::set<std::string> usedModules;
};

/// Empty if the text cannot be parsed.
Contents contentsOf(const SourceText &source, const Environment &environment);

/// Fills `program` from its sources. Only a fault of syntax stops it: after any other, what it
/// affects is marked as unfit, since the user's compiler may well accept the code.
std::optional<Refusal> analyse(Program &program, const Environment &environment);

} // namespace hmppc::fortran
