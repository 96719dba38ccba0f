#pragma once

#include "Session.h"

namespace hmppc::driver {

/// Options under which Clang sees the program that the user's compiler sees: the same predefined
/// macros, headers, language standard and sizes of types.
Words clangArguments(const CompilerFacts &facts, Session &session);

} // namespace hmppc::driver
