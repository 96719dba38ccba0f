#pragma once

#include "DirectiveScan.h"
#include "hmppc/Frontend/TranslationUnit.h"

namespace hmppc::driver {

/// What a source file becomes.
struct Translation {
  frontend::HostSources host;
  emit::Unit unit;
  const CompilerFacts *facts = nullptr; ///< Of C or C++.
  const FortranInput *fortran = nullptr;
  bool hasCompensatedSums = false;
};

/// A mistake in the code itself is best reported on the user's text, before we add any of ours.
bool checkPlainCode(const Source &source, Session &session);

/// Parses the file and compiles its codelets. Nothing after an error, or if no directive of the
/// file has any effect.
std::optional<Translation> translate(const Source &source, Session &session);

} // namespace hmppc::driver
