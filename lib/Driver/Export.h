#pragma once

#include "Recipe.h"

namespace hmppc::driver {

/// Writes a recipe's files and the runtime's headers into a folder.
bool writeSources(const Recipe &recipe, const std::string &folder, Session &session);

/// `--emit`: writes the sources, a script that builds them, and the flags that link the result.
bool exportSources(const Translation &translation, Session &session);

} // namespace hmppc::driver
