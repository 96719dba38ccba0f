#pragma once

#include "hmppc/Directive/HostDirective.h"

/// How generated C spells the runtime's constants, and makes itself known to it.
namespace hmppc::frontend {

llvm::StringRef enumeratorOf(directive::Scope scope);
llvm::StringRef enumeratorOf(std::optional<directive::Io> io);
llvm::StringRef enumeratorOf(std::optional<directive::Transfer> transfer);

/// Each `hmpprt_flag` that these properties set.
std::vector<llvm::StringRef> flagNamesOf(const directive::ArgumentProperties &properties);

/// Defines a function that makes `call` before `main`, or when its library is loaded.
std::string constructor(llvm::StringRef symbol, llvm::StringRef call);

} // namespace hmppc::frontend
