#pragma once

#include "Labels.h"
#include "hmppc/Frontend/Survey.h"

namespace hmppc::frontend {

std::vector<FunctionSite> survey(clang::ASTContext &context, const TokenLog &log,
                                 const Outline &outline, const HostProgram &program);

} // namespace hmppc::frontend
