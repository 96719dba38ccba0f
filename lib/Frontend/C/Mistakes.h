#pragma once

#include "Labels.h"

namespace hmppc::frontend {

/// Warns of directives that are valid, but are all but sure not to do what their author meant.
/// Where another path, function or file may put things right, it says nothing.
void warnOfMistakes(const HostProgram &program, const TokenLog &log, const Outline &outline,
                    Diagnostics &diagnostics);

} // namespace hmppc::frontend
