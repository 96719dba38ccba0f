#pragma once

#include "FortranInputs.h"

namespace hmppc::driver {

/// A file with directives.
struct Source {
  std::string path;
  /// Differs between files, and between builds of one file that may meet in a program.
  uint64_t fingerprint = 0;
  const CompilerFacts *facts = nullptr; ///< Of C or C++, in the file's language.
  const FortranInput *fortran = nullptr;
  std::string language; ///< For `-x`; empty if the name tells.
  std::string standIn;  ///< If set, a file whose text Clang reads in its place.

  /// What makes the compiler read it.
  Words asInput() const { return language.empty() ? Words{path} : Words{"-x", language, path}; }
};

/// Looks for directives in an input, whose text is at `path`. Nothing if there are none, and
/// nothing after an error: directives in a language that we cannot compile are one.
///
/// The user's own compiler does the preprocessing, so a file without directives never meets Clang.
std::optional<Source> scanForDirectives(const Argument &input, const std::string &path,
                                        Session &session);
std::optional<Source> scanForDirectives(const Argument &input, const std::string &path,
                                        const FortranInput &fortran, Session &session);

} // namespace hmppc::driver
