#pragma once

#include "Labels.h"
#include "hmppc/Frontend/RuntimeNames.h"

/// The parts of the runtime's tables that codelets, groups and directives have in common.
namespace hmppc::frontend {

/// A sum of `hmpprt_flag`.
std::string flagsOf(const directive::ArgumentProperties &properties,
                    const Parameter &parameter = {});

/// An initialiser for a `hmpprt_selector`. `own` is the directive's label, if it has one.
std::string selectorInitialiser(const Argument &argument, const Label *own);

/// What is the same at every call, as constant expressions.
struct ConstantSize {
  std::string elements = unknownSize.str();
  std::vector<std::string> shape;
};

ConstantSize constantSizeOf(const Parameter &parameter, const std::optional<SizeFormula> &size,
                            const std::optional<SizeFormula> &shape, const Outline &outline,
                            TokenIndex endOfFile);

/// An initialiser for a `hmpprt_parameter`.
std::string parameterInitialiser(const Parameter &parameter,
                                 const directive::ArgumentProperties &properties,
                                 llvm::StringRef uses, const ConstantSize &size,
                                 llvm::StringRef member = "0", llvm::StringRef table = "0");

} // namespace hmppc::frontend
