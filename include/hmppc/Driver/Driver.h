#pragma once

#include <string>
#include <vector>

namespace hmppc::driver {

/// Does what `hmppc ARGUMENTS` asks, and returns its exit status. The runtime is found relative to
/// `executable`.
int run(const std::string &executable, const std::vector<std::string> &arguments);

} // namespace hmppc::driver
