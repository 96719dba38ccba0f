#pragma once

#include "Labels.h"

namespace hmppc::frontend {

/// One line of C that points to the `hmpprt_directive` of `action`, and evaluates its clauses,
/// `cond` only for a callsite. It is valid C89 only under `__extension__`.
std::string directiveLiteral(const Action &action, bool isQuiet, const HostProgram &program,
                             const Outline &outline, Diagnostics &diagnostics);

} // namespace hmppc::frontend
