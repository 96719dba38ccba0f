#pragma once

#include "Session.h"

namespace hmppc::driver {

/// Does `--suggest` for each source of the command. Gives the exit status.
int suggest(Session &session);

} // namespace hmppc::driver
