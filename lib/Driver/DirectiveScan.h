#pragma once

#include "Session.h"

namespace hmppc::driver {

/// A C or C++ file with directives.
struct Source {
  std::string path;
  /// Differs between files, and between builds of one file that may meet in a program.
  uint64_t fingerprint = 0;
  const CompilerFacts *facts = nullptr; ///< In the file's language.
};

/// Looks for directives in an input, whose text is at `path`. Nothing if there are none, and
/// nothing after an error: directives in a language that we cannot compile are one.
///
/// The user's own compiler does the preprocessing, so a file without directives never meets Clang.
std::optional<Source> scanForDirectives(const Argument &input, const std::string &path,
                                        Session &session);

} // namespace hmppc::driver
