#pragma once

#include "Translate.h"

namespace hmppc::driver {

/// A translation as files of one folder, and the commands that make one object of them.
struct Recipe {
  std::map<std::string, std::string> files; ///< Contents by name.
  std::string hostSource;
  std::string hostObject;
  /// Runs where hmppc was started, since the user's options may hold relative paths. It lacks the
  /// runtime's headers, the stage, the input and the output.
  Words hostCommand;
  /// These run in the folder, with the runtime's headers under `hmpp/`; the last makes `object`.
  std::vector<Words> commands;
  Words parts; ///< The objects that are joined into `object`.
  std::string object;
};

/// `debugFlags` go to each compilation of generated C and C++.
Recipe recipeFor(const Translation &translation, const Words &debugFlags, Session &session);

/// What a link needs at its end if any of its objects has directives; otherwise it has no effect.
Words runtimeLinkFlags(Session &session);

} // namespace hmppc::driver
