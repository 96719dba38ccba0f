#pragma once

#include "hmppc/Emit/Emit.h"

namespace hmppc::emit {

/// Each codelet's `hmpprt_code`, after declarations of what it names.
std::string versionTables(const Unit &unit);

} // namespace hmppc::emit
