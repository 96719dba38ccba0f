#pragma once

#include "hmppc/Support/Location.h"

#include <vector>

namespace hmppc::ir {

/// Where to look if the values behind a parameter come out wrong.
struct Provenance {
  std::vector<Location> stores;
  std::vector<Location> trustedDirectives; ///< Taken at their word, for want of a proof.
};

} // namespace hmppc::ir
