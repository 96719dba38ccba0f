#pragma once

#include "hmppc/Support/Location.h"

#include <vector>

namespace hmppc::fortran {

/// What the compiler's options say of the language.
struct Dialect {
  bool hasOpenMp = false; ///< Lines that start with `!$ ` are then code.
  int integerBytes = 4;
  int realBytes = 4;
  int doubleBytes = 8;
  bool savesLocals = false;
  bool addsUnderscore = true; ///< To the link name of a COMMON block.
};

struct Environment {
  Dialect dialect;
  std::vector<std::string> moduleFolders; ///< In the order of the search.
  std::string scratchFolder;
};

struct Line {
  std::string text;
  Location location;
};

/// A file as its compiler reads it: after the preprocessor, and with its INCLUDE lines replaced.
struct SourceText {
  unsigned fixedColumns = 0; ///< 0 for free form.
  std::vector<Line> lines;
};

} // namespace hmppc::fortran
