// Stands for this folder in a build that has no flang.

#include "../Analyse.h"

namespace hmppc::fortran {

Contents contentsOf(const SourceText &, const Environment &) {
  return {};
}

std::optional<Refusal> analyse(Program &, const Environment &) {
  return Refusal{{}, "this hmppc was built without flang's libraries, so it has no Fortran"};
}

} // namespace hmppc::fortran
