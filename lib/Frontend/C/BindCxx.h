#pragma once

#include "Binding.h"

namespace hmppc::frontend {

/// Drops the directives of the codelets and regions whose arguments the runtime could not even
/// hold: templates, member functions, and those that take objects of classes.
///
/// In the other regions, each member of `*this` becomes a variable, an implicit reference, so that
/// it is captured as any other.
void dropUnfitDirectives(Binding &binding);

} // namespace hmppc::frontend
