#pragma once

#include "Translate.h"

namespace hmppc::driver {

/// Takes a translated file as far as the command line asks, in temporary files. Returns the object
/// or the assembly (an empty path under `-fsyntax-only`), or nothing after an error.
///
/// Files that stand beside an object, such as coverage notes, are named after `finalOutput`.
std::optional<std::string> compile(Translation &translation, const std::string &finalOutput,
                                   Session &session);

/// Writes the dependency file of a source, if the command line asks for one.
bool writeDependencies(const Source &source, Session &session);

/// The name that the compiler gives a source's output when there is no `-o`.
std::string defaultOutput(const std::string &sourcePath, llvm::StringRef extension);

} // namespace hmppc::driver
