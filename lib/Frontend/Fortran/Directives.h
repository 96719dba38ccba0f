#pragma once

#include "Tree.h"
#include "hmppc/Directive/Parser.h"

namespace hmppc::fortran {

struct Directive {
  directive::Sentinel sentinel = directive::Sentinel::Hmpp;
  Position position;
  directive::Parsed parsed;
};

/// Those of all of the program's sources, with their names in lower case.
std::deque<Directive> readDirectives(const Program &program);

struct DirectiveLine {
  directive::Sentinel sentinel;
  size_t start;         ///< Of the sentinel.
  llvm::StringRef rest; ///< What follows it.
};

std::optional<DirectiveLine> directiveIn(llvm::StringRef line, const SourceText &source);

} // namespace hmppc::fortran
