#pragma once

#include "Labels.h"

namespace hmppc::frontend {

/// Defines and registers a `hmpprt_group` for each group that this file says something of. The
/// text must follow the user's, whose file-scope names it uses.
std::string writeGroups(const HostProgram &program, const TokenLog &log, const Outline &outline);

} // namespace hmppc::frontend
