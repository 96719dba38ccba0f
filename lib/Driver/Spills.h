#pragma once

#include "Translate.h"

namespace hmppc::driver {

/// Runs the command that builds CUDA's kernels, notes what each needs, and warns of those that
/// spill registers. Gives its exit status.
int runNvcc(const Words &command, const std::string &folder, Translation &translation,
            Session &session);

} // namespace hmppc::driver
