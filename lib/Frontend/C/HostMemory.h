#pragma once

#include "Labels.h"

namespace hmppc::frontend {

/// C expressions that are valid where a directive stands. Each is empty if it is not known.
struct HostMemory {
  std::string address;
  bool isAddressInferred = false;
  std::string elements;
  bool isSizeInferred = false;
  std::vector<std::string> shape;
  /// Where only the footprint can give the size: the address of each formal's value, or null.
  std::vector<std::string> values;
};

/// Which host memory `action` means by `argument`.
///
/// What it does not state, a load takes from the actuals of the label's next callsite, or else its
/// previous one, or else from those of a label that is mapped to it, or else from variables that
/// are named like the formals. Other directives infer nothing: the runtime remembers, and the
/// variables may not be set where they stand.
HostMemory findHostMemory(const Action &action, const Argument &argument,
                          const HostProgram &program, const Outline &outline,
                          Diagnostics &diagnostics);

} // namespace hmppc::frontend
