#pragma once

#include "hmppc/Frontend/FortranSource.h"

#include <llvm/ADT/StringRef.h>

/// What can be told from single lines.
namespace hmppc::fortran {

/// What flang is to read in place of `line`.
std::string codeOf(llvm::StringRef line, const SourceText &source, const Dialect &dialect);

/// Whether it is a comment that OpenMP, OpenACC or the compiler applies to the next statement.
bool isAboutNextStatement(llvm::StringRef line, const SourceText &source);

/// Whether nothing but comments stands from one line up to another.
bool areOnlyComments(const SourceText &source, unsigned first, unsigned end);

/// Lines, with the markers that tell a compiler where each is from.
struct MarkedText {
  /// With `mayRunOn`, the line needs no position of its own.
  void add(const std::string &line, const Location &location, bool mayRunOn = false);

  std::string text;
  Location next;
};

/// The name in an INCLUDE line.
std::optional<llvm::StringRef> includedBy(llvm::StringRef line, const SourceText &source);

} // namespace hmppc::fortran
