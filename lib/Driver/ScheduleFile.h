#pragma once

#include "hmppc/Driver/Pipeline.h"

namespace hmppc::driver {

/// Reads what `HMPP_TUNE` has written. Each line that is at fault gets an error.
std::vector<ScheduleEntry> parseScheduleFile(const std::string &path, llvm::StringRef text,
                                             Diagnostics &diagnostics);

} // namespace hmppc::driver
