#pragma once

#include "Tree.h"

namespace hmppc::fortran {

/// `source`, after the modules that it uses, as far as they have records.
std::deque<SourceText> withUsedModules(const SourceText &source, const Environment &environment);

} // namespace hmppc::fortran
