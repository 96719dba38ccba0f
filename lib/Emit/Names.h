#pragma once

#include "hmppc/Emit/Emit.h"

namespace hmppc::emit {

/// `wanted`, changed if C, C++, CUDA, their libraries' macros or generated code claim it.
std::string legalName(const std::string &wanted);

std::string emulatorModuleName(const Unit &unit);

/// These join the objects of one unit.
constexpr const char *hidden = "__attribute__((visibility(\"hidden\")))";
std::string moduleName(const Unit &unit, Target dialect);
/// `number` counts within `entriesFor`.
std::string entryName(const CodeletCode &codelet, Target dialect, size_t number = 0);
std::string hostLeadName(const CodeletCode &codelet);
std::string kernelListName(const CodeletCode &codelet, Target dialect);

/// `text` as it may stand between the quotes of a C or assembler string, or in a comment.
std::string escaped(llvm::StringRef text);
/// The same in its quotes.
std::string literal(llvm::StringRef text);

/// The first line of each generated file.
std::string banner(const Unit &unit, llvm::StringRef contents);

} // namespace hmppc::emit
